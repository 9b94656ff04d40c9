import subprocess
import sys

import webmem_lab as wl


def test_the_import_loads_nothing_heavy():
    code = "import sys, webmem_lab; print(*{'torch', 'pandas', 'playwright', 'openai', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_export_exists_and_is_documented():
    assert [name for name in wl.__all__ if not getattr(wl, name).__doc__] == []
