# For .github/workflows/ of a CMake project that has loopwright among the devDependencies of its package.json.
name: Loops
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - name: Compare the loop nests with the baseline
        run: npx --no loopwright check build --baseline loopwright-baseline.json --format sarif -o loopwright.sarif
      - name: Show the findings in code scanning
        if: ${{ !cancelled() && hashFiles('loopwright.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: loopwright.sarif
          category: loopwright
