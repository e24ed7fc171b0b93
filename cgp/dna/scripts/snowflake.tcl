# A place freezes when it touches exactly one cell of ice, so tips grow and hollows stay open.
init
type ice {0.75 0.88 1 1}
type tip {0.3 0.6 1 1}
rule add flake space {tip {tip = 1 ice = 0}}
rule add flake tip {ice {}}
cell {0 0 0} tip flake
