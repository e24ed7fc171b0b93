# cgp dna world, format 1
# Found by 'cgp dna search': 480 cells round 554 places, 2 pores, from generation 26.
init
type space {0.0 0.0 0.0 0.0}
type A {0.9098 0.6392 0.0902 1.0}
type B {0.1059 0.6039 0.6667 1.0}
type C {0.8196 0.251 0.4196 1.0}
rule add membrane
rule add membrane B {space {space > 8}}
rule add membrane B {C {C > 1 B = 3 C < 6}}
rule add membrane B {A {B > 7}}
rule add membrane B {A {B > 4 A > 3}}
rule add membrane space {A {C > 9 C > 7}}
rule add membrane space {C {C = 2}}
rule add membrane space {B {A < 1 C > 0 space > 0}}
rule add membrane space {C {space > 7 A > 3}}
rule add membrane C {A {C ~ 7 C < 6}}
rule add membrane A {space {B ~ 1 space ~ 1 C < 5}}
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
zplane -2
zplane on
colourby type
rate 1
