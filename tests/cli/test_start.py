import subprocess
import sys

import factortutor


def test_help_imports_no_large_library():
    script = "import sys, factortutor.cli as cli\n"
    script += "cli.main(['--help'], standalone_mode=False)\nprint(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert "factortutor.cli.serve" in output.split()
    assert not {"numpy", "pydantic", "sqlalchemy", "uvicorn"} & set(output.split())


def test_public_names_resolve_to_objects_of_same_name():
    assert [getattr(factortutor, name).__name__ for name in factortutor.__all__] == factortutor.__all__
