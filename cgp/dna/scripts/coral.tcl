# A fighter. It grows slowly and solidly, holds what it has, and overgrows cells that it surrounds.
init
type body {0.95 0.45 0.4 1}
rule add species space {body {body > 1}}
rule add species body {body {}}
rule add species @other {body {body > 4}}
foreach place {{0 0 0} {2 0 0} {1 3 0} {1 1 1} {1 1 -1}} { cell $place body species }
view -25 20
