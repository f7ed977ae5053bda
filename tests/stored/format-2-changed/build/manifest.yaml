# An lspdsl build.
format: 2
compiler: fcdf19820df03febb9a1b1b8da6057993a3010e6f8c9601bf57e99d99991e420
specs:
  path: ../specs
  files: {toggle.lsp: bc77bcdd620428797370dfaf3e51a87f09fc9a0f457dcea03bb9380060eb51bd}
proof:
  toggle.Toggled: {sampled: 5, wrong: 0, added: 0, cases: 5, least_margin: 2.201}
  toggle.toggle[toggle 1]~: {sampled: 4, wrong: 0, added: 0, cases: 4, least_margin: 2.587}
signatures:
  toggle.Toggled:
    parameters:
    - [bits, 'List[Bool]']
    results: [Bool]
  toggle.toggle[toggle 1]~:
    parameters:
    - [state, Bool]
    - [bit%1, Bool]
    results: [Bool, Bool]
    captures: 1
    changed: [0]
  toggle.Toggled#1:
    parameters:
    - [x0, Bool]
    - [x1, 'List[Bool]']
    results: [Bool]
enums: []
classifier:
  file: weights/classifier.lspdsl-4ed45c93691bcad6.safetensors
  sha256: bc492dd93965debd84478419634c49dd8550c5450ab7c496631286fd8954cfa1
  dnn:
    tasks:
      toggle.Toggled: []
      toggle.toggle[toggle 1]~: []
      toggle.Toggled#1: []
    heads:
      choice: [toggle]
modules:
  toggle:
    file: weights/toggle.lspdsl-863906fecda3e4da.safetensors
    sha256: e0ecf4db7dbe7b08e9f569fff7c55124028ac7c91ec0f6456dafdd89fb8f506c
    dnn:
      tasks:
        toggle.Toggled: []
        toggle.toggle[toggle 1]~: [Bool, Bool]
        toggle.Toggled#1: []
      heads:
        choice:
        - [complex, '']
        - [return, '']
        result 0: [Bool.false, Bool.true]
        result 1: [Bool.false, Bool.true]
    lstm:
      tasks: [toggle.Toggled, 'toggle.toggle[toggle 1]~', toggle.Toggled#1]
      symbols: [Bool.false, Bool.true]
      heads:
        choice:
        - [tail call, toggle.Toggled#1]
        - [dms, isEmpty]
        - [look, '']
        - [return, '']
        - [dms, read]
        - [dms, leftShift]
        - [call, 'toggle.toggle[toggle 1]~']
        operand 0: [Bool.false, $1, $2, $0, $5]
        operand 1: [$0, $3, $4]
types:
  List[Bool]: {kind: list, as: List, of: Bool}
  Bool:
    kind: symbols
    members: [Bool.false, Bool.true]
    name: Bool
variants: {}
checksum: '2c6a653726204a2b5dc355c6c36e26efe5cdd7fd194e39bb8d3cd3e015483c82'
