name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Try it with user namespaces restricted, as Ubuntu ships
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=1
          scripts/run doctor
          scripts/smoke build/stile
      - name: Test each level
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test unit blackbox

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: brew install jansson libevent tomlplusplus
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_PREFIX_PATH="$(brew --prefix)"
          cmake --build build --parallel 3
      - name: Try it
        run: |
          build/stile sandbox --print-profile
          build/stile doctor
          scripts/smoke build/stile
