"""Methods and criteria side by side, over many tables.

`options`, `experiment`, `components`, `design` and `settings` say what to do, and `tables` turns that into
`cases`. They go through four phases, with tidy `rows` between them:

    selecting   the exact reducts, and each method's answers
    judging     each answer against the exact reducts
    scoring     each answer under the classifiers
    tabulating  `scoreboards`, `significance`, `grids` and `figures` make the pages of the `result`

The first three map the `runner` over `cells` of `work`.
"""
