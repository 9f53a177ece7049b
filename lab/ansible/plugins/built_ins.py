"""Keeps an answer's own plugins from standing in for Ansible's, or for the lab's callbacks."""

from pathlib import Path
from typing import Any

VARIABLE = "LAB_BUILT_INS_FIRST"
# An action plugin takes a module's place, and so its name too.
_FOLDERS_OF_TASKS = ("modules", "plugins/action")
# The stand decides these. Ansible would load any that lies beside a playbook or in a role.
_NEVER_THE_ANSWERS = ("callback", "connection", "become", "shell", "strategy")


def protect() -> None:
    import ansible
    from ansible.plugins import loader

    root = Path(ansible.__file__).parent
    find_plugin = loader.PluginLoader.find_plugin_with_context
    list_module_utils = loader.module_utils_loader._get_paths

    def is_built_in(kind: Any, name: str) -> bool:
        is_task = kind in (loader.module_loader, loader.action_loader)
        return is_task and any((root / each / f"{name}.py").exists() for each in _FOLDERS_OF_TASKS)

    def find_built_in_first(kind: Any, name: str, *arguments: Any, **named: Any) -> Any:
        found, short = find_plugin(kind, name, *arguments, **named), name.rpartition(".")[2]
        is_answers = found.resolved and not Path(found.plugin_resolved_path).is_relative_to(root)
        if is_answers and is_built_in(kind, short):
            return find_plugin(kind, f"ansible.builtin.{short}", *arguments, **named)
        return found

    def list_built_in_first(**named: Any) -> list[str]:
        return [str(root / "module_utils"), *list_module_utils(**named)]

    loader.PluginLoader.find_plugin_with_context = find_built_in_first
    loader.module_utils_loader._get_paths = list_built_in_first
    for kind in _NEVER_THE_ANSWERS:
        getattr(loader, f"{kind}_loader").add_directory = lambda *_, **__: None
