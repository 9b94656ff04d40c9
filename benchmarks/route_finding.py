"""R2D2's state graph on GPT-5's recorded WebArena runs: built from half the episodes, searched for the other half.

python benchmarks/route_finding.py [SITE ...]
"""

import sys

import pandas as pd

import webmem_lab as wl

SITES, TARGET = ("shopping_admin", "shopping", "reddit"), 0.75
VARIANTS = {"ours": {}, "address only": {"identity": "address"}, "unseen templates": {"hold_out": "template"}}

for site in sys.argv[1:] or SITES:
    episodes = list(wl.webarena_runs(site))
    found = {name: wl.analysis.route_finding(episodes, **options) for name, options in VARIANTS.items()}
    table = pd.DataFrame({name: wl.analysis.route_summary(rows) for name, rows in found.items()})
    verdict = "met" if table.loc["reachable", "ours"] >= TARGET else "MISSED"
    print(f"{site}: {len(episodes)} episodes. The target of {TARGET:.0%} reachable is {verdict}.")
    print(table.round(3), end="\n\n", flush=True)
