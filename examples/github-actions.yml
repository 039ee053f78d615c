# Copy to .github/workflows/evaluation.yml, and set GitHub Pages to serve the gh-pages branch.
# Set the repository variable REPORTGEN_SOURCE to reportgen's git URL, as git+https://HOST/PATH.git@COMMIT.
name: Evaluation

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write

jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install reportgen
        env:
          SOURCE: ${{ vars.REPORTGEN_SOURCE }}
        run: pip install "$SOURCE"

      - name: Predict
        run: python evaluate.py > predictions.csv # your own step

      - name: Build
        run: |
          reportgen build predictions.csv
          cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report

      - name: Gate
        run: reportgen check report --gate 'f1_macro>=0.8' --gate 'accuracy.low>=0.75'

      - name: Publish
        if: github.event_name == 'push'
        run: reportgen publish report --branch gh-pages --name "run-$GITHUB_RUN_NUMBER-$GITHUB_RUN_ATTEMPT"
