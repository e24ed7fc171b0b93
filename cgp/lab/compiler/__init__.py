"""Compiles a model's methods to machine code that gives exactly what Python gives.

The problem
-----------
numba can compile Python, but its arithmetic is only near to Python's. Its integers wrap round, it
rounds in another way, and it freezes a global's value as it compiles. In a model, a difference in
the last digit soon grows into another history. So a user's code never reaches numba. It is first
*translated* into a small part of Python whose every operation is known to agree, bit for bit.
Where that cannot be promised, the grid *falls back* to the task runner, which is plain Python.

One method, from source to machine code
---------------------------------------
Take a cell with the fields `wealth: int` and `rich: bool`, and a global `LINE = 2.5`:

    def update(self, lab):
        self.wealth += 1
        self.rich = self.wealth > LINE

1. `source` finds the text of this function, and proves that it is the text that Python is running.

2. `methods` translates it, with the help of `statements`, `calls`, `expressions` and `operators`,
   each of which handles what its name says. They walk the syntax tree. Each expression becomes a
   `Value`: a piece of text with a static type, from `values`. The lines go to a `builder`. A call
   of one of the user's functions is written out in place. With better names than v0, v1 and so on,
   and without some copies, the translation is:

       def update0(cell, lab):                 # 0 is the kind of the cell's class
           wealth = cell['wealth']             # the fields become variables
           rich = cell['rich']
           wealth = int_add(wealth, 1)         # raises Inexact past 64 bits
           rich = exact_float(wealth) > lab.outside7
           cell['rich'] = rich                 # and those that were set are stored
           cell['wealth'] = wealth

   `int_add` and `exact_float` are in `arithmetic`. To see a real translation, print
   `methods.translate(schema, values).text`.

3. `LINE` is not in that text. `outside` has noted how to look it up, and does so before every run.
   A number arrives as a field of the `lab` record, so it can change with no new compilation.

4. `loops` puts the translated methods inside loops over the cells, the phases and the cycles.
   numba compiles all that as one function, and it is kept on disk under a hash of the translation.

5. `runner` fills in the `lab` record and calls that function on the grid's array.

Why it is right
---------------
There are three ways in which compiled code could differ from Python, and a guard for each.

- The method uses something that behaves differently. The translator has a list of what it knows,
  and for anything else it raises `NotCompilable`.
- An operation that usually agrees meets a case in which Python would raise, or would need more than
  64 bits. Every such operation checks, and raises `Inexact` as it runs.
- Something that the method reads has changed since it was translated. `outside` sees that, and the
  model is translated anew.

tests/lab/test_exact.py draws random programs, and compares the two runners on them to the last bit.
To compile something more, translate it in the file for its kind, and add it to those programs.
"""
