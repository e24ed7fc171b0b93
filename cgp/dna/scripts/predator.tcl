# A fighter. Alone it is a thin wave that leaves nothing behind. What it eats, it keeps.
init
type body {0.7 0.35 0.9 1}
type wake {0.4 0.3 0.55 1}
type fed {0.95 0.3 0.6 1}
rule add species space {body {body > 0}}
rule add species body {wake {}}
rule add species wake {space {}}
rule add species @other {fed {}}
rule add species fed {fed {}}
cell {0 0 0} body species
view -25 20
