# An lspdsl build.
format: 2
compiler: 8ae0e57935b4026d42619f55cf8c08357ef68c02fbc813b6bfb32d3e5de483d1
specs:
  path: ../specs
  files: {numbers.lsp: 36b19e6658fe3e6ecb1b61186b45f01e77a2da0c59d6a8248f74a13989db8fce, same.lsp: c29af1b18a693d40f0cb6a4653887469d7103da5ef0ed387fbe6c30b6f9e53cd}
proof:
  same.Same: {sampled: 2, wrong: 0, added: 0, cases: 2, least_margin: .inf}
signatures:
  same.Same:
    parameters:
    - [n, Int]
    results: [Int]
enums: [Int, Ratio]
classifier:
  file: weights/classifier.lspdsl-5d37dcf720cc7fc5.safetensors
  sha256: b8845610b0f68962195e1b92613a322a7e00bdb10300dab71eb8b6f930b65603
  dnn:
    tasks:
      same.Same: []
    heads:
      choice: [same]
modules:
  same:
    file: weights/same.lspdsl-894de09da7a68c1b.safetensors
    sha256: b2b92202bf3699f7de09d8f660c2dcafa1360882940f73eaa8d929eae843c4e5
    dnn:
      tasks:
        same.Same: []
      heads:
        choice:
        - [complex, '']
    lstm:
      tasks: [same.Same]
      symbols: []
      heads:
        choice:
        - [return, '']
        operand 0: [$0]
types:
  Int:
    kind: variant
    enum: std/numbers.Int
    of: []
  Nat: {kind: nat}
  Ratio:
    kind: variant
    enum: std/numbers.Ratio
    of: []
variants:
  std/numbers.Int:
    variables: []
    cases:
    - [Plus, Nat]
    - [Minus, Nat]
  std/numbers.Ratio:
    variables: []
    cases:
    - [Over, Int, Nat]
    - [Scaled, Int, Nat]
checksum: 'a66818f3241ea2961e267856db31679388383bbe6088a7b204312f5d935ea0d3'
