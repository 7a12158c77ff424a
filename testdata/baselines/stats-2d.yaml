mean:
  concentration: 0.45
  velocity:
  - 0.02
  - -0.03
std:
  concentration: 0.4
  velocity:
  - 0.2
  - 0.3
