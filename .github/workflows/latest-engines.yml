# The adapters lean on their engines' insides, and the package installs beside any version.
name: Latest engines

on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  engines:
    runs-on: ubuntu-latest
    # On Debian the tests unpack their own SwiftShader and Chromium.
    container: node:20-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      # Other development packages may ask for an older three.js.
      - run: npm install --no-save --legacy-peer-deps three@latest @babylonjs/core@latest playcanvas@latest
      - run: grep '"version"' node_modules/three/package.json node_modules/@babylonjs/core/package.json node_modules/playcanvas/package.json
      - run: npx vitest run test/adapters
