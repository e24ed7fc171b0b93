# Three cells in a row grow into a hexagonal volume, without end.
# Each layer takes the next colour, so the cut view shows growth rings.
init
type gold {0.95 0.7 0.15 1}
type teal {0.1 0.65 0.7 1}
type rose {0.85 0.3 0.45 1}
rule add crystal space {teal {gold > 0} rose {teal > 0} gold {rose > 0}}
foreach x {-2 0 2} { cell [list $x 0 0] gold crystal }
view -25 20
