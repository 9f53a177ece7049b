"""The rules for a beginner's mistakes, which rules.py puts into its table.

Each says only what the error, the run or the playbook's text bears out.
"""

import re
from collections.abc import Sequence
from typing import Any

from lab.core.i18n import some_of
from lab.core.observation import TaskResult
from lab.proof.diagnosis import vocabulary, written
from lab.proof.diagnosis.problem import (
    ANY_ERROR,
    Fault,
    Problem,
    Rule,
    Symptom,
    Values,
    command_error,
    example,
    is_ansibles_error,
    load_error,
)
from lab.proof.diagnosis.vocabulary import PLAY_KEYWORDS, TASK_KEYWORDS, find_meant

DENIED_WORDS = (
    r"[Pp]ermission denied|not writable|Operation not permitted|are you root|cannot lock /etc"
    r"|must be (root|superuser)|Interactive authentication required|Access denied"
    r"|Failed to lock apt"
)
NO_PROGRAM = (
    r"(?:required executable ['\"]|No such file or directory: b'"
    r"|/bin/sh: (?:\d+: )?(?=\S+ not found))"
    r"(?P<name>[\w.+-]+)['\":]"
)
# Root would be refused these too: a login, a database's own account, a file that is no program.
_DENIED_TO_ROOT = (
    r"Permission denied \(|Access denied for user|permission denied (for|to) |HTTP Error"
    r"|Error executing command|sh: (line )?\d+: (?!cannot )\S+: Permission denied"
)
_UNSUPPORTED = (
    r"Unsupported parameters for \((?:\w+\.)*(?P<module>\w+)\) module: (?P<name>[^\s,.]+)"
)
_REQUIRED = (
    r"missing required arguments: (?P<name>.*)"
    r"|^(?:Task failed: )?(?P<names>(?:src|dest)\b[\w ()]*?) (?:is|are) required"
)
_UNDEFINED = r"'(?P<name>[^']*)' is undefined"
_NO_MODULE = (
    r"(?:couldn't resolve module/action '|Cannot resolve '(?=\S+ to an action)"
    r"|The module (?=\S+ was not found in configured))(?P<name>[\w.-]+)"
)
_NOT_A_KEYWORD = r"'(?P<name>[^']+)' is not a valid attribute for a (?P<owner>\w+)"
_TWO_ACTIONS = r"conflicting action statements: (?P<first>[\w.-]+), (?P<second>[\w.-]+)"
_BAD_YAML = r"YAML parsing failed"
_NO_FACT = r"'dict' has no attribute '(?P<name>default_ipv4|all_ipv4_addresses|os_family|nodename)'"
_NO_CONTENT = "object of type 'dict' has no attribute 'content'"
_NOT_A_NODE = "not a running node of the stand"
_TEXT = r"'\w*[Ss]tr'"
_NUMBER = r"'\w*([Ii]nt|[Ff]loat)'"
_USUAL_FACTS = r"hostname|fqdn|kernel|distribution\w*|architecture|date_time|mem\w+_mb|local"
MISSING = {
    "user": r"failed to look up user (?P<name>[\w.-]+)",
    "group": r"(?:failed to look up group |^Group )(?P<name>[\w.-]+)(?: does not exist|$)",
    "folder": r"Destination (?:directory )?(?P<name>/\S+) does not exist(?! ?!)",
}
_FAILURES = (Symptom.FAILED, Symptom.FAILED_IN_DRY_RUN)


def _mistake(
    message: str, words: str, errors: Sequence[Any], lookalikes: Sequence[Any], **more: Any
) -> Rule:
    """Build a rule. An example that is only a text stands for a failed task with that error."""

    def as_problems(cases: Sequence[Any]) -> list[Problem]:
        return [example("copy", case) if isinstance(case, str) else case for case in cases]

    more.setdefault("symptoms", ANY_ERROR)
    examples = as_problems(errors)
    return Rule(message, Fault.PLAYBOOK, examples, as_problems(lookalikes), words=words, **more)


def _name_module(problem: Problem, values: Values) -> Values:
    """Name the task's own module. The error may name another, to which it passed the work."""
    return values | {"module": problem.task.short_module or values.get("module", "")}


def _confirm_keyword_among_arguments(_: Problem, values: Values) -> Values | None:
    return values if values["name"] in set(TASK_KEYWORDS) - {"name"} else None


def _confirm_misspelt_argument(problem: Problem, values: Values) -> Values | None:
    supported = problem.task.unmasked.partition("Supported parameters include:")[2]
    meant = find_meant(values["name"], re.findall(r"\w+", supported))
    return _name_module(problem, values) | {"meant": meant} if meant else None


def _confirm_misspelt_required(problem: Problem, values: Values) -> Values | None:
    """Find the argument that was written in place of one that the module requires."""
    task = problem.task
    required = re.findall(r"\w+", values.get("name") or values["names"])
    for name in task.argument_names:
        meant = find_meant(name, required)
        if meant and name not in vocabulary.list_arguments(task.short_module):
            return {"module": task.short_module, "name": name, "meant": meant}
    return None


def _confirm_misspelt_module(_: Problem, values: Values) -> Values | None:
    collection, _dot, short_name = values["name"].rpartition(".")
    modules = vocabulary.list_modules()
    if collection and not find_meant(f"{collection}.", ["ansible.builtin"]):
        return None
    meant = short_name if collection and short_name in modules else find_meant(short_name, modules)
    if not meant:
        return None
    return values | {"meant": f"ansible.builtin.{meant}" if collection else meant}


def _is_module(name: str) -> bool:
    return name.removeprefix("ansible.builtin.") in vocabulary.list_modules()


def _split_actions(values: Values) -> tuple[str, str]:
    """Tell the module from the other key that Ansible took for one. Both are "" without one."""
    first = values["first"]
    second = values["second"]
    for module, other in ((first, second), (second, first)):
        if _is_module(module):
            return module.rpartition(".")[2], other
    return "", ""


def _confirm_argument_beside_module(_: Problem, values: Values) -> Values | None:
    module, other = _split_actions(values)
    # The keys user and group may be either, so only a name that is no module is certain.
    if module and other in vocabulary.list_arguments(module) and not _is_module(other):
        return {"module": module, "name": other}
    return None


def _confirm_two_modules(_: Problem, values: Values) -> Values | None:
    module, other = _split_actions(values)
    is_another = _is_module(other) and other not in vocabulary.list_arguments(module)
    return values if is_another else None


def _confirm_misspelt_keyword(_: Problem, values: Values) -> Values | None:
    name = values.get("name") or _split_actions(values)[1]
    is_in_play = values.get("owner") == "Play"
    if name in (*PLAY_KEYWORDS, *TASK_KEYWORDS) or _is_module(name):
        return None
    meant = find_meant(name, PLAY_KEYWORDS if is_in_play else TASK_KEYWORDS)
    return {"name": name, "meant": meant} if meant else None


def _confirm_task_as_play(_: Problem, values: Values) -> Values | None:
    is_of_a_task = _is_module(values["name"]) or values["name"] in TASK_KEYWORDS
    return values if is_of_a_task and values["owner"] == "Play" else None


def _slip(message: str, slip: written.Slip, wrong: str, right: str) -> Rule:
    """Build the rule for a slip in YAML. `wrong` has it, and `right` fails for another reason."""

    def confirm(problem: Problem, _: Values) -> Values | None:
        line = written.find_slip(slip, problem.text)
        return {"line": str(line)} if line else None

    errors = [example("", _BAD_YAML, Symptom.LOAD, text=wrong)]
    lookalikes = [example("", _BAD_YAML, Symptom.LOAD, text=f"{right}\n- a: b\n c: d\n")]
    return _mistake(message, _BAD_YAML, errors, lookalikes, confirm=confirm)


def _confirm_bare_variable(problem: Problem, _: Values) -> Values | None:
    name = find_bare_variable(problem.task, problem.task.message)
    return {"name": name} if name else None


def find_bare_variable(task: TaskResult, outcome: str) -> str:
    """Find a variable that the task names without braces, if the outcome shows that name."""
    for name in task.bare_variables:
        if re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w=-])", outcome):
            return name
    return ""


def find_bare_item(task: TaskResult) -> str:
    """Find the loop's entry named without braces. Nobody means "item.name" as text."""
    for name in task.bare_variables:
        if name.partition(".")[0] == "item":
            return name
    return ""


def _confirm_user_called_item(problem: Problem, _: Values) -> Values | None:
    for task in problem.earlier_tasks:
        if task.short_module == "user" and (name := find_bare_item(task)):
            return {"name": name, "place": task.place}
    return None


def _confirm_bare_list(problem: Problem, _: Values) -> Values | None:
    """Confirm that the task's own loop is a plain name."""
    for number, line in enumerate(problem.text.split("\n")[problem.line :], problem.line + 1):
        if re.match(r"\s*- name:", line):
            break
        if found := re.fullmatch(r"\s*(?:loop|with_items): *[\"']?([a-z_]\w*)[\"']?\s*", line):
            return {"name": found[1], "line": str(number)}
    return None


def _has_no_facts(problem: Problem) -> bool:
    modules = {task.short_module for task in problem.earlier_tasks}
    return not modules & {"gather_facts", "setup"}


def _list_hosts_that_are_down(problem: Problem) -> list[str]:
    return [task.host for task in problem.earlier_tasks if task.status == "unreachable"]


def _made_too_late(kind: str, error: str, maker: str) -> Rule:
    """Build the rule for a user, a group or a folder that only a later task makes."""

    def confirm(problem: Problem, values: Values) -> Values | None:
        line = written.find_maker(problem.text, problem.line, kind, values["name"])
        return values | {"maker": str(line)} if line > problem.line else None

    failing = "- copy: {dest: /srv/a/b}"
    return _mistake(
        f"mistake.late_{kind}",
        MISSING[kind],
        [example("copy", error, text=f"{failing}\n{maker}", line=1)],
        [error, example("copy", error, text=f"{maker}\n{failing}", line=2)],
        symptoms=_FAILURES,
        confirm=confirm,
        depends_on_earlier_tasks=True,
    )


def _never_made(kind: str, error: str, maker: str) -> Rule:
    """Build the rule for a user, a group or a folder that is not on the node."""

    def confirm(problem: Problem, values: Values) -> Values | None:
        is_made = written.find_maker(problem.text, problem.line, kind, values["name"])
        return None if is_made else values

    # A dry run misses all that an earlier task would have made.
    lookalikes = [example("copy", error, Symptom.FAILED_IN_DRY_RUN)]
    lookalikes.append(example("copy", error, text=f"{maker}\n- copy: {{}}", line=2))
    return _mistake(
        f"mistake.no_{kind}",
        MISSING[kind],
        [error],
        lookalikes,
        symptoms=[Symptom.FAILED],
        confirm=confirm,
        depends_on_earlier_tasks=True,
    )


def _confirm_waiting_handler(problem: Problem, _: Values) -> Values | None:
    """Name the handlers that were notified on this host and have not run, if the task checks."""
    task = problem.task
    asks = re.search(r"\b(curl|wget|nc|ss|is-active|status)\b", task.command)
    if not (asks or task.short_module in ("uri", "wait_for")):
        return None
    waiting: list[str] = []
    for earlier in problem.earlier_tasks:
        if earlier.host == task.host:
            waiting = [name for name in waiting if name not in earlier.answers_to]
            if earlier.changed:
                waiting += earlier.notifies
    return {"name": some_of(waiting)} if waiting and not task.answers_to else None


def _follows_uri_without_content(problem: Problem) -> bool:
    modules = {task.short_module for task in [*problem.earlier_tasks, problem.task]}
    return "uri" in modules and bool(problem.text) and "return_content" not in problem.text


def _lacks_root(problem: Problem) -> bool:
    task = problem.task
    is_root = task.becomes or task.login == "root" or re.search(r"\bsudo\s", task.command)
    is_elsewhere = task.on_controller or task.status == "unreachable"
    return not (is_root or is_elsewhere or re.search(_DENIED_TO_ROOT, task.unmasked))


def _ran(module: str, status: Any = "changed", **facts: Any) -> TaskResult:
    """Build an earlier task for an example."""
    return TaskResult("", "", "", status, module, changed=status == "changed", **facts)


_SUPPORTED = "Supported parameters include: mode, owner, path (dest, name), state."
_NOTIFIER = _ran("copy", notifies=["Restart"])
_MAKERS = {
    "user": ("chown failed: failed to look up user ann", "- user: name=ann"),
    "group": ("Group staff does not exist", "- group: {name: staff}"),
    "folder": (
        "Destination directory /srv/a does not exist",
        "- file: {path: /srv/a/, state: directory}",
    ),
}

# A task with one of these mistakes never got far enough to meet a limit of the lab.
BEFORE_THE_MODULE_WORKS = (
    _mistake(
        "mistake.keyword_as_argument",
        _UNSUPPORTED,
        [f"Unsupported parameters for (file) module: tags. {_SUPPORTED}"],
        [f"Unsupported parameters for (file) module: tag. {_SUPPORTED}"],
        confirm=_confirm_keyword_among_arguments,
    ),
    _mistake(
        "mistake.misspelt_argument",
        _UNSUPPORTED,
        [f"Unsupported parameters for (file) module: onwer, x. {_SUPPORTED}"],
        [f"Unsupported parameters for (file) module: colour. {_SUPPORTED}"],
        confirm=_confirm_misspelt_argument,
    ),
    _mistake(
        "mistake.argument",
        _UNSUPPORTED,
        ["Unsupported parameters for (ansible.posix.sysctl) module: vlaue"],
        ["Unsupported state for the module"],
        confirm=_name_module,
    ),
    _mistake(
        "mistake.misspelt_argument",
        _REQUIRED,
        [
            example("copy", "dest is required", argument_names=["content", "destination"]),
            example("copy", "src (or content) is required", argument_names=["contents"]),
            example("file", "missing required arguments: path", argument_names=["pth"]),
        ],
        [example("copy", "dest is required", argument_names=["content", "mode"])],
        confirm=_confirm_misspelt_required,
    ),
    _mistake(
        "mistake.required",
        _REQUIRED,
        ["missing required arguments: name", "dest is required"],
        ["missing sudo password", "a password is required"],
        confirm=_name_module,
    ),
    _mistake(
        "mistake.other_group",
        _UNDEFINED,
        [example("template", "'port' is undefined", defined_for=["backends"])],
        ["'port' is undefined"],
        when=lambda problem: problem.task.defined_for,
        confirm=lambda problem, values: {
            **values,
            "owners": ", ".join(problem.task.defined_for),
            "host": problem.task.host,
        },
    ),
    _mistake(
        "mistake.host_is_down",
        rf"{_NO_FACT}|'HostVarsVars' has no attribute 'ansible_",
        [example("copy", "'dict' has no attribute 'nodename'", after=_ran("setup", "unreachable"))],
        [example("copy", "'dict' has no attribute 'nodename'", after=_ran("setup", "ok"))],
        when=_list_hosts_that_are_down,
        confirm=lambda problem, _: {"hosts": some_of(_list_hosts_that_are_down(problem))},
    ),
    _mistake(
        "mistake.facts",
        r"'HostVarsVars' has no attribute '(?P<name>ansible_\w+)'",
        ["object of type 'HostVarsVars' has no attribute 'ansible_default_ipv4'"],
        ["object of type 'dict' has no attribute 'port'"],
    ),
    _mistake(
        "mistake.no_facts",
        _NO_FACT,
        ["object of type 'dict' has no attribute 'default_ipv4'"],
        ["object of type 'dict' has no attribute 'port'"],
    ),
    _mistake(
        "mistake.not_gathered",
        rf"'dict' has no attribute '({_USUAL_FACTS})'|'ansible_({_USUAL_FACTS})' is undefined",
        ["'dict' has no attribute 'hostname'", "'ansible_kernel' is undefined"],
        [example("copy", "'dict' has no attribute 'hostname'", after="gather_facts")],
        when=_has_no_facts,
    ),
    _mistake("mistake.no_loop", r"'item' is undefined", ["'item' is undefined"], ["'items' is"]),
    _mistake(
        "mistake.misspelt_variable",
        _UNDEFINED,
        [example("copy", "'prot' is undefined", similar_variable="port")],
        ["'prot' is undefined"],
        when=lambda problem: problem.task.similar_variable,
        confirm=lambda problem, values: values | {"meant": problem.task.similar_variable},
    ),
    _mistake(
        "mistake.variable",
        _UNDEFINED,
        ["Error while resolving value for 'dest': 'nmae' is undefined"],
        ["undefined symbol: main"],
    ),
)

OTHERS = (
    _mistake(
        "mistake.tab",
        r"Tabs are usually invalid|found a tab character|found character '\\t'",
        ["YAML parsing failed: Tabs are usually invalid in YAML."],
        ["No such file: /etc/crontab"],
    ),
    _slip("mistake.empty_list", written.EMPTY_LIST, "tasks: []\n\n  - ping:", "- tasks: []"),
    _mistake(
        "mistake.braces",
        r"missing quotes around a template|found unhashable key",
        ["This may be an issue with missing quotes around a template block."],
        ["Syntax error in template: unexpected '}'"],
    ),
    _slip("mistake.escape", written.BACKSLASH, 'a: "^b\\s\\n"', "- a: 'b\\s'"),
    _slip("mistake.no_space", written.NO_SPACE, "a:\n  b:/c\n  d: e", "- http://a"),
    _slip("mistake.equals_sign", written.EQUALS_SIGN, "a:\n  b: c\n  d=e\nf: g", "- a=b"),
    _slip("mistake.no_colon", written.NO_COLON, "- name: a\n  file\n    path: /a", "- a"),
    _slip("mistake.open_quote", written.OPEN_QUOTE, 'a: "b\nc: "d"', '- a: "b\n    c"'),
    _slip("mistake.colon", written.COLON_IN_TEXT, "- name: Step: one", "- a: 'b: c'"),
    _mistake(
        "mistake.half_quoted",
        r"Values starting with a quote must end with the same quote",
        ["YAML parsing failed: Values starting with a quote must end with the same quote."],
        ["unbalanced jinja2 block or quotes"],
    ),
    _mistake(
        "mistake.indentation",
        r"did not find expected (key|'-')|[Mm]apping values are not allowed|Colons in unquoted",
        [
            load_error("While parsing a block collection did not find expected '-' indicator."),
            load_error("Colons in unquoted values must be followed by a non-space character."),
        ],
        [load_error("did not find expected ',' or ']'"), "Mapping values are not allowed"],
        symptoms=[Symptom.LOAD],
    ),
    _mistake(
        "mistake.no_dash",
        r"must be a list of plays|should be a list or None but is .*Dict",
        ["A playbook must be a list of plays, got a <class 'dict'>"],
        ["should be a list or None but is <class 'str'>"],
    ),
    _mistake(
        "mistake.no_module",
        r"no module/action detected",
        ["no module/action detected in task."],
        ["no module named apt"],
    ),
    _mistake(
        "mistake.argument_beside_module",
        _TWO_ACTIONS,
        [
            "conflicting action statements: ansible.builtin.copy, mode",
            "conflicting action statements: update_cache, apt",
        ],
        ["conflicting action statements: file, group", "conflicting action statements: a, b"],
        confirm=_confirm_argument_beside_module,
    ),
    _mistake(
        "mistake.two_modules",
        _TWO_ACTIONS,
        ["conflicting action statements: file, ansible.builtin.copy"],
        ["conflicting action statements: file, group"],
        confirm=_confirm_two_modules,
    ),
    _mistake(
        "mistake.misspelt_keyword",
        f"{_NOT_A_KEYWORD}|{_TWO_ACTIONS}",
        ["'host' is not a valid attribute for a Play", "conflicting action statements: file, tag"],
        ["'root' is not a valid attribute for a Play", "'tasks' is not a valid attribute for a X"],
        confirm=_confirm_misspelt_keyword,
    ),
    _mistake(
        "mistake.task_as_play",
        _NOT_A_KEYWORD,
        [
            "'file' is not a valid attribute for a Play",
            "'when' is not a valid attribute for a Play",
        ],
        ["'file' is not a valid attribute for a Block"],
        confirm=_confirm_task_as_play,
    ),
    _mistake(
        "mistake.raw_arguments",
        r"does not support raw params|has extra params",
        ["Action 'ansible.builtin.file' does not support raw params."],
        ["The module raw does not support check mode"],
    ),
    _mistake(
        "mistake.loose_arguments",
        r"^ansible: error: unrecognized arguments: \w+=",
        [load_error("ansible: error: unrecognized arguments: state=directory")],
        [load_error("ansible: error: unrecognized arguments: --sudo")],
    ),
    _mistake(
        "mistake.variables_file",
        r"Could not process '[^']*?(?P<name>(group|host)_vars/[^']*)'.*expected dicts",
        [load_error("Could not process '/a/group_vars/b.yml': no, expected dicts")],
        [load_error("failed to combine variables, expected dicts")],
    ),
    _mistake(
        "mistake.handler",
        r"requested handler '(?P<name>[^']*)' was not found",
        ["The requested handler 'restart' was not found in either the main handlers list"],
        ["The requested service 'restart' was not found"],
    ),
    _mistake(
        "mistake.misspelt_module",
        _NO_MODULE,
        [
            "couldn't resolve module/action 'cpoy'. This often indicates a misspelling",
            "couldn't resolve module/action 'ansible.biultin.copy'",
            "Cannot resolve 'lineinfle' to an action or module.",
        ],
        ["couldn't resolve module/action 'mkdir'", "couldn't resolve module/action 'acme.copy'"],
        confirm=_confirm_misspelt_module,
    ),
    _mistake(
        "mistake.module",
        _NO_MODULE,
        ["couldn't resolve module/action 'mkdir'"],
        ["couldn't resolve module/action 'acme.tools.shop'", "Cannot resolve 'a.org'."],
    ),
    _mistake(
        "mistake.role",
        r"[Tt]he role '(?P<name>[^']+)' was not found",
        [load_error("The role 'ngnix' was not found in")],
        [load_error("The role 'someone.nginx' was not found in")],
    ),
    _mistake(
        "mistake.bare_variable",
        r"No package matching|failed to look up|does not exist|is absent|Could not find|got: ",
        [example("apt", "No package matching 'tools' is available", bare_variables=["tools"])],
        [
            "No package matching 'tools' is available",
            example("apt", "No package matching 'net-tools'", bare_variables=["tools"]),
            example("service", "Unable to start service nginx", bare_variables=["nginx"]),
        ],
        when=is_ansibles_error,
        confirm=_confirm_bare_variable,
        depends_on_earlier_tasks=True,
    ),
    _mistake(
        "mistake.bare_variable",
        r"must resolve to a 'list', not 'str'|object of type 'str' has no attribute",
        [example("user", "must resolve to a 'list', not 'str'", text="- user:\n  loop: a", line=1)],
        [example("user", "must resolve to a 'list', not 'str'", text="  loop: '{{ a }}'")],
        confirm=_confirm_bare_list,
    ),
    _mistake(
        "mistake.return_content",
        _NO_CONTENT,
        [example("assert", _NO_CONTENT, after="uri", text="- uri:")],
        [
            example("assert", _NO_CONTENT, after="slurp", text="- slurp:"),
            example("assert", _NO_CONTENT, after="uri", text="- uri: return_content=true"),
        ],
        when=_follows_uri_without_content,
    ),
    _mistake(
        "mistake.field_of_a_list",
        r"object of type 'list' has no attribute '(?P<name>[a-z_]\w*)'",
        ["object of type 'list' has no attribute 'path'"],
        ["object of type 'list' has no attribute 0"],
    ),
    _mistake(
        "mistake.text_and_number",
        rf"not supported between instances of ({_TEXT} and {_NUMBER}|{_NUMBER} and {_TEXT})",
        [
            "'>=' not supported between instances of 'str' and 'int'",
            "'<' not supported between instances of '_AnsibleTaggedInt' and '_AnsibleTaggedStr'",
        ],
        [
            "'>=' not supported between instances of 'list' and 'int'",
            command_error("./a.py", "'>=' not supported between instances of 'str' and 'int'"),
        ],
        when=is_ansibles_error,
    ),
    _mistake(
        "mistake.until",
        # For a result with no message, ansible-core 2.19 makes one up.
        r"\A(OK \(.*\)\n|.*Unknown error\.\n)?attempts: \d+\Z",
        [example("uri", "OK (5 bytes)\nattempts: 3"), command_error("true", "attempts: 3")],
        [example("uri", "Status code was 503 and not [200]\nattempts: 3")],
        depends_on_earlier_tasks=True,
    ),
    _mistake(
        "mistake.delegate",
        _NOT_A_NODE,
        [example("command", _NOT_A_NODE, delegate="balancers")],
        [_NOT_A_NODE],
        when=lambda problem: problem.task.delegate,
        confirm=lambda problem, _: {"name": problem.task.delegate},
    ),
    _mistake(
        "mistake.remote_source",
        r"Could not find or access '(?P<name>/[^']*)'",
        ["Could not find or access '/tmp/orders' on the Ansible Controller."],
        [
            "Could not find or access 'shop.conf'",
            example("template", "Could not find or access '/tmp/a' on the Ansible Controller."),
        ],
        when=lambda problem: problem.task.short_module in ("copy", "unarchive"),
        depends_on_earlier_tasks=True,
    ),
    _mistake(
        "mistake.field",
        r"object of type 'dict' has no attribute '(?P<name>\w+)'",
        ["object of type 'dict' has no attribute 'rack'"],
        ["'NoneType' object has no attribute 'get'"],
        depends_on_earlier_tasks=True,
    ),
    _mistake(
        "mistake.text_as_condition",
        r"Conditional result \(\w+\) was derived from value of type 'str'",
        ["Conditional result (True) was derived from value of type 'str' at 'hosts:2'."],
        ["Conditional result (True) was derived from value of type 'list'"],
    ),
    _mistake(
        "mistake.program",
        NO_PROGRAM,
        ["Error executing command: [Errno 2] No such file or directory: b'tree'"],
        ["[Errno 2] No such file or directory: b'/etc/app.conf'"],
    ),
    _mistake(
        "mistake.archive",
        r"Failed to find handler for \S+\.(?P<kind>zip|bz2)\b|'unzip'",
        [example("unarchive", "Unable to find required 'unzip' or 'zipinfo' binary")],
        [example("unarchive", "dest '/srv/a' must be an existing dir")],
        when=lambda problem: problem.task.short_module == "unarchive",
        confirm=lambda _, values: {"name": "bzip2" if values.get("kind") == "bz2" else "unzip"},
    ),
    _mistake(
        "mistake.bare_variable",
        MISSING["user"],
        [example("file", _MAKERS["user"][0], after=_ran("user", bare_variables=["item.name"]))],
        [example("file", _MAKERS["user"][0], after=_ran("user", bare_variables=["home"]))],
        confirm=_confirm_user_called_item,
    ),
    *(_made_too_late(kind, *case) for kind, case in _MAKERS.items()),
    *(_never_made(kind, *case) for kind, case in _MAKERS.items()),
    _mistake(
        "mistake.no_state",
        r"file \(.*\) is absent, cannot continue",
        [example("file", "file (/a) is absent, cannot continue", argument_names=["path"])],
        [example("file", "file (/a) is absent, cannot continue", argument_names=["state"])],
        when=lambda problem: "state" not in (problem.task.argument_names or ["state"]),
        depends_on_earlier_tasks=True,
    ),
    _mistake(
        "mistake.become_ad_hoc",
        DENIED_WORDS,
        [example("user", "useradd: Permission denied.", is_ad_hoc=True)],
        [example("user", "useradd: Permission denied.", is_ad_hoc=True, becomes=True)],
        symptoms=_FAILURES,
        when=lambda problem: problem.is_ad_hoc and _lacks_root(problem),
    ),
    _mistake(
        "mistake.become",
        DENIED_WORDS,
        [
            example("user", "useradd: Permission denied."),
            command_error("echo a > /a", "/bin/sh: 1: cannot create /a: Permission denied"),
        ],
        [
            command_error("/etc/passwd", "Permission denied", becomes=True),
            command_error("./a.sh", "/bin/sh: 1: ./a.sh: Permission denied"),
            command_error("git pull", "git@a: Permission denied (publickey)."),
            command_error("mysql", "Access denied for user 'ann'"),
            example("copy", "Permission denied", on_controller=True),
            example("copy", "Permission denied", login="root"),
        ],
        symptoms=_FAILURES,
        when=_lacks_root,
    ),
    _mistake(
        "mistake.handler_waits",
        r"Connection refused|Timeout when waiting|Status code was|non-zero return code",
        [example("uri", "Connection refused", after=_NOTIFIER)],
        [
            example("uri", "Connection refused", after=_ran("copy", "ok", notifies=["Restart"])),
            example("uri", "Connection refused", after=_NOTIFIER, answers_to=["Check"]),
            command_error("make", "non-zero return code", after=_NOTIFIER),
        ],
        symptoms=[Symptom.FAILED],
        confirm=_confirm_waiting_handler,
        depends_on_earlier_tasks=True,
    ),
)
