"""Keeps an answer's own plugins from standing in for Ansible's, or for the lab's callbacks."""

from pathlib import Path
from typing import Any

# An action plugin takes a module's place, and so its name too.
_FOLDERS_OF_TASKS = ("modules", "plugins/action")
_OTHER_FOLDERS = ("plugins/connection", "plugins/become", "plugins/shell", "plugins/strategy")


def protect() -> None:
    import ansible
    from ansible.plugins import loader

    root = Path(ansible.__file__).parent
    find_plugin = loader.PluginLoader.find_plugin_with_context
    list_module_utils = loader.module_utils_loader._get_paths

    def is_built_in(kind: Any, name: str) -> bool:
        folder = kind.package.removeprefix("ansible.").replace(".", "/")
        if folder in _FOLDERS_OF_TASKS:
            return any((root / each / f"{name}.py").exists() for each in _FOLDERS_OF_TASKS)
        return folder in _OTHER_FOLDERS and (root / folder / f"{name}.py").exists()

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
    # Ansible would load every callback that lies beside a playbook or in a role.
    loader.callback_loader.add_directory = lambda *_, **__: None
