# Copy to .github/workflows/evaluation.yml, fill in REPORTGEN_SOURCE, and under Settings > Pages choose GitHub Actions.
# The runs are kept on the branch `reports`. The site may be public even if the repository is private.
name: Evaluation

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"

env:
  # Written here, since a pull request from a fork may get no repository variables.
  REPORTGEN_SOURCE: git+https://HOST/PATH.git@COMMIT

concurrency: evaluation-${{ github.ref }}

jobs:
  report:
    runs-on: ubuntu-latest
    permissions:
      contents: write # A fork's token can only read, and a pull request publishes nothing.
      pull-requests: write
    outputs:
      published: ${{ steps.site.outcome }}
      # If only `deploy` is run again, it still needs the artifact of this attempt.
      artifact: site-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # pip keeps the wheel that it builds from a full commit hash, so only the first job waits for that.
      - uses: actions/cache@v5
        with:
          path: ~/.cache/pip
          key: pip-${{ env.REPORTGEN_SOURCE }}
      - name: Install reportgen
        run: pip install "$REPORTGEN_SOURCE"

      - name: Predict
        run: python evaluate.py > predictions.csv # your own step

      - name: Build
        # Exit code 1 is a failed gate, which is published first and fails the job last.
        run: |
          reportgen build predictions.csv --baseline branch:reports \
            --gate 'f1_macro>=0.8' --gate 'f1_macro.change>=-0.01' || [ $? -eq 1 ]
          cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: report-${{ github.run_attempt }}
          path: report

      - name: Comment
        # A pull request from a fork cannot comment, and has the job's summary instead.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file report/summary.md --edit-last --create-if-none

      - name: Publish
        if: github.event_name != 'pull_request'
        run: |
          reportgen publish report --branch reports --name "run-$GITHUB_RUN_NUMBER-$GITHUB_RUN_ATTEMPT"
          git fetch --depth=1 origin reports
          mkdir -p public && git archive FETCH_HEAD | tar -x -C public
      # A push made with the job's token starts no Pages build, so the site is deployed as an artifact.
      - id: site
        if: github.event_name != 'pull_request'
        uses: actions/upload-pages-artifact@v5
        with:
          name: site-${{ github.run_attempt }}
          path: public

      - name: Gate
        run: reportgen check report

  deploy:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.published == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.report.outputs.artifact }}
