# A fighter. It spreads at full speed but leaves holes, and never defends itself.
init
type body {0.55 0.75 0.3 1}
rule add species space {body {body > 0 body < 3}}
cell {0 0 0} body species
view -25 20
