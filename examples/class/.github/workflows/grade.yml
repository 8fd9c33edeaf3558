# Grades submissions/ in a private repository. It needs the jaxcourse wheel beside this folder's
# files, and a whole number in the secret JAXCOURSE_SEED.
name: Grade
on:
  push:
  workflow_dispatch:
permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2] # Add numbers for a larger class.
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$(ls ./jaxcourse-*.whl)[grade]"
      - name: Grade one shard
        env:
          JAXCOURSE_SEED: ${{ secrets.JAXCOURSE_SEED }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          : "${JAXCOURSE_SEED:?Set the repository secret JAXCOURSE_SEED to a whole number}"
          jaxcourse grade submissions --assignment homework1.toml --shard "$SHARD" --out shard
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  merge:
    needs: grade
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "$(ls ./jaxcourse-*.whl)[grade]"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge
        run: |
          sheets=()
          for name in roster gradebook overrides owners; do
            if [ -f "$name.csv" ]; then sheets+=("--$name" "$name.csv"); fi
          done
          jaxcourse merge shards/* --out results "${sheets[@]}"
          cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
