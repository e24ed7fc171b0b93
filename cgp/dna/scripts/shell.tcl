# One cell sends out a wave, which stops after four layers and stays as a closed shell.
# Each layer is a new type, so that the wave can count how far it has come.
init
set layers {seed first second third wall}
foreach name $layers colour {gold orange tomato orchid deepskyblue} { type $name $colour }
type wake {0.45 0.5 0.6 1}
for {set n 0} {$n < 4} {incr n} {
    set this [lindex $layers $n]
    rule add bubble space [list [lindex $layers [expr {$n + 1}]] [list $this > 0]]
    rule add bubble $this {wake {}}
}
# The wake lasts one step, which keeps the wave from running back inwards.
rule add bubble wake {space {}}
cell {0 0 0} seed bubble
view -25 20
