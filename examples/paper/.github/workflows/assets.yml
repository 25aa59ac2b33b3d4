name: assets
on: [push, pull_request]
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true # duallyflat, at vendor/duallyflat
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: |
          sh vendor/duallyflat/scripts/system-packages.sh python
          pip install --constraint vendor/duallyflat/constraints.txt "./vendor/duallyflat[video]"

      # The newest cache will do: the record inside it says which files are still good.
      - uses: actions/cache@v4
        with:
          path: assets
          key: assets-${{ github.sha }}
          restore-keys: assets-
      - name: Build what is stale
        run: duallyflat build --prune
      - name: Check that nothing is
        run: duallyflat build --check
      - uses: actions/upload-artifact@v4
        with:
          name: assets
          path: assets
