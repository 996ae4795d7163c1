# Written by pawl. An editable install names the user's checkout; this makes the
# interpreter import the same files from the workspace instead.
import os
import sys

CHECKOUT, WORKSPACE = {{paths}}


def is_environment(folder):
    return any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))


def repointed(path):
    """Returns the workspace's counterpart of a path. Installed packages stay where they are."""
    if not isinstance(path, str) or not os.path.isabs(path):
        return path
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(CHECKOUT + os.sep):
        return path
    interpreter = os.path.realpath(getattr(sys, "base_prefix", sys.prefix))
    folder = real
    while folder != CHECKOUT:
        if folder == interpreter or is_environment(folder):
            return path
        folder = os.path.dirname(folder)
    return WORKSPACE + real[len(CHECKOUT):]


def repoint_table(table):
    for name, target in list(table.items()):
        table[name] = [repointed(path) for path in target] if isinstance(target, list) else repointed(target)


def repoint():
    # Path files and egg-links: setuptools, hatch, flit, poetry, pdm and uv.
    sys.path[:] = [repointed(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # the import hooks of setuptools
            repoint_table(getattr(module, "MAPPING", {}))
            repoint_table(getattr(module, "NAMESPACES", {}))
        elif name == "editables.redirector":  # those of hatch and pdm
            repoint_table(module.RedirectingFinder._redirections)


def run_hidden_sitecustomize():
    """Steps aside for the sitecustomize module that this one hides, if there is one."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != here]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


repoint()
if __name__ == "sitecustomize":
    run_hidden_sitecustomize()
