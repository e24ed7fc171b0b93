# cgp dna world, format 1
# Found by 'cgp dna search': 933 cells round 738 places, closed, from generation 33.
init
type space {0.0 0.0 0.0 0.0}
type A {0.9098 0.6392 0.0902 1.0}
type B {0.1059 0.6039 0.6667 1.0}
type C {0.8196 0.251 0.4196 1.0}
rule add membrane
rule add membrane A {B {B ~ 3}}
rule add membrane A {B {A ~ 4 space > 0 space > 11}}
rule add membrane C {A {space < 4}}
rule add membrane C {A {space > 6 A > 2}}
rule add membrane space {C {A = 1 B < 1}}
rule add membrane space {A {A > 1 space > 4 A < 5}}
rule add membrane B {space {C ~ 2 space ~ 2}}
rule add membrane B {space {C > 5}}
fill A membrane {
  0 -2 -1
  -1 1 -1
  1 1 -1
  -1 -3 0
  1 -3 0
  -2 0 0
  0 0 0
  2 0 0
  -1 3 0
  1 3 0
  0 -2 1
  -1 1 1
  1 1 1
}
generation 0
view -25 20
zoom fit
zplane -4
zplane on
colourby type
rate 1
