# An lspdsl build.
format: 2
compiler: 8ae0e57935b4026d42619f55cf8c08357ef68c02fbc813b6bfb32d3e5de483d1
specs:
  path: ../specs
  files: {echo.lsp: 838135631932bc6930256e6f0d9a4e53f7b0e5ece313179809a87e05183dc3e1, kept.lsp: 3433a7ad10e5f17989c37e1f1768f4292ee90bb19b6258ce136bcf61ba3cd225}
proof:
  echo.Echo: {sampled: 4, wrong: 0, added: 0, cases: 4, least_margin: 1.712}
  kept.Mirror: {sampled: 3, wrong: 0, added: 0, cases: 3, least_margin: 3.673}
  kept.Swap: {sampled: 2, wrong: 0, added: 0, cases: 2, least_margin: 3.677}
  kept.Tell: {sampled: 5, wrong: 0, added: 0, cases: 5, least_margin: 3.226}
signatures:
  echo.Echo:
    parameters:
    - [bit, Bool]
    results: []
  echo.Echo#1:
    parameters:
    - [x0, false | true]
    results: [false | true]
  kept.Mirror:
    parameters:
    - [tree, Tree]
    results: [Tree]
  kept.Swap:
    parameters:
    - [r, Ratio]
    - [n, Int]
    results: [Int, Ratio]
  kept.Tell:
    parameters:
    - [bits, 'List[Bool]']
    results: []
  kept.Tell#1:
    parameters:
    - [x0, 'List[Bool]']
    results: []
enums: [Tree]
classifier:
  file: weights/classifier.lspdsl-64f0aaaf789388f3.safetensors
  sha256: 106858d5168f2b9f93f6a40ec65f226a3bf3177c1bad38aa50f4c468aff637be
  dnn:
    tasks:
      echo.Echo: []
      echo.Echo#1: []
      kept.Mirror: []
      kept.Swap: []
      kept.Tell: []
      kept.Tell#1: []
    heads:
      choice: [echo, kept]
modules:
  echo:
    file: weights/echo.lspdsl-15834e4d054a720f.safetensors
    sha256: 16c0f614ef39d84f52335a643d6a114e0c5f2cb4608fc4c31dd96a3e9dd97e70
    dnn:
      tasks:
        echo.Echo: []
        echo.Echo#1: [false | true]
      heads:
        choice:
        - [complex, '']
        - [return, '']
        result 0: [Bool.true, Bool.false]
    transformer:
      tasks: [echo.Echo, echo.Echo#1]
      symbols: []
      heads:
        choice:
        - - emit
          - [nothing]
        - [call, echo.Echo#1]
        - [return, '']
        operand 0: [$0, $1]
  kept:
    file: weights/kept.lspdsl-8bebc9bb3bfcc698.safetensors
    sha256: 6398b5f660a51cbab9d80a1bf4fa71f7153a1491829244d3f92760df955b56e2
    dnn:
      tasks:
        kept.Mirror: []
        kept.Swap: []
        kept.Tell: []
        kept.Tell#1: []
      heads:
        choice:
        - [complex, '']
    lstm:
      tasks: [kept.Mirror, kept.Swap, kept.Tell, kept.Tell#1]
      symbols: [kept.Tree.Leaf, kept.Tree.Node, Bool.false, Bool.true]
      heads:
        choice:
        - [dms, read]
        - [look, '']
        - [return, '']
        - [unpack, 3]
        - [call, kept.Mirror]
        - [pack, 4]
        - [tail call, kept.Tell#1]
        - [dms, isEmpty]
        - [fail, no more]
        - [dms, leftShift]
        - [call, echo.Echo]
        operand 0: [$0, $1, $4, $2, kept.Tree.Node, $7, $3]
        operand 1: [$5, $0]
        operand 2: [$3]
        operand 3: [$6]
types:
  Bool:
    kind: symbols
    members: [Bool.false, Bool.true]
    name: Bool
  false | true:
    kind: symbols
    members: [Bool.false, Bool.true]
  Tree:
    kind: variant
    enum: kept.Tree
    of: []
  Digit:
    kind: symbols
    numbers:
    - [0, 9]
    name: Digit
  Ratio:
    kind: variant
    enum: std/numbers.Ratio
    of: []
  Int:
    kind: variant
    enum: std/numbers.Int
    of: []
  Nat: {kind: nat}
  List[Bool]: {kind: list, as: List, of: Bool}
  nothing: {kind: symbols}
variants:
  kept.Tree:
    variables: []
    cases:
    - [Leaf]
    - [Node, Tree, Digit, Tree]
  std/numbers.Ratio:
    variables: []
    cases:
    - [Over, Int, Nat]
    - [Scaled, Int, Nat]
  std/numbers.Int:
    variables: []
    cases:
    - [Plus, Nat]
    - [Minus, Nat]
checksum: '208278e12c59a4cd0f41caef672c0d1ba75ae923f1412001349916405ebe51e4'
