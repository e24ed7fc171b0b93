# cgp dna world, format 1
# Found by 'cgp dna search': 3,528 cells round 2,385 places, closed, from generation 24.
init
type space {0.0 0.0 0.0 0.0}
type A {0.9098 0.6392 0.0902 1.0}
type B {0.1059 0.6039 0.6667 1.0}
type C {0.8196 0.251 0.4196 1.0}
rule add membrane
rule add membrane C {A {B ~ 3}}
rule add membrane C {A {A > 2}}
rule add membrane B {C {C > 1 B = 3 B ~ 1}}
rule add membrane space {A {C > 4}}
rule add membrane space {C {C < 3 C > 1 A ~ 6}}
rule add membrane space {B {C > 0 A < 1}}
rule add membrane space {C {space > 7 A > 2 A < 5}}
rule add membrane A {space {A ~ 6 C < 1}}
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
zplane 0
zplane on
colourby type
rate 1
