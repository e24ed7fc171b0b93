# Two ships of four cells, of two species, fly at each other and destroy each other.
init
type head {1 0.8 0.2 1}
type tail {0.85 0.3 0.25 1}

# `way` is 1 to fly right, and -1 to fly left.
proc ship {species way x} {
    rule add $species space {head {head = 2 tail = 1}}
    rule add $species head {tail {}}
    rule add $species tail {space {}}
    foreach {dx y z kind} {1 3 0 tail  2 6 0 head  2 4 1 head  1 7 1 tail} {
        cell [list [expr {$x + $way * $dx}] $y $z] $kind $species
    }
}
ship west 1 -12
ship east -1 12
view -30 15
