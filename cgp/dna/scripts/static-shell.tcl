# The smallest closed shell: twelve cells round one empty place. It never changes.
# Erase a cell, and the others die, since each needs all four of its neighbours.
init
type wall {0.3 0.6 0.95 1}
rule add shell wall {space {wall < 4}}
foreach place {{2 0 0} {1 3 0} {-1 3 0} {-2 0 0} {-1 -3 0} {1 -3 0}} { cell $place wall shell }
foreach z {-1 1} {
    foreach {x y} {1 1 -1 1 0 -2} { cell [list $x $y $z] wall shell }
}
view -25 20
