format: 1
order: 310
topic: {en: When something goes wrong, ru: Когда что-то пошло не так}
title: {en: "One node fails: what happens to the others", ru: "Один узел упал: что будет с остальными"}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: prepare
    title:
      en: Install the old version
      ru: Ставим старую версию
    shell:
      all: for policy in default fatal max33 max34 serial; do echo old | sudo tee /opt/version-$policy; done
    explain:
      en: Each policy gets a version file of its own, so that we can compare them at the end.
      ru: У каждого правила свой файл версии, чтобы в конце сравнить их рядом.

  - id: break
    title: {en: Put one node under maintenance, ru: Выводим один узел на обслуживание}
    shell: {node2: sudo touch /etc/maintenance}
    explain:
      en: The release's first task will fail there.
      ru: Первая задача выката на нём упадёт.

  - id: default
    title: {en: Release with the defaults, ru: Выкатываем с настройками по умолчанию}
    play: {playbook: default.yml}
    expect:
      equals:
        all: {ok: 2, changed: 1}
        node2: {ok: 0, changed: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: Only the failed node drops out. The others go on to the end.
      ru: Выбывает только упавший узел. Остальные идут до конца.

  - id: fatal
    title: {en: Release with any_errors_fatal, ru: Выкатываем с any_errors_fatal}
    play: {playbook: fatal.yml}
    expect:
      equals:
        all: {ok: 1, changed: 0}
        node2: {ok: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: The others finish the current task and then stop. What they have done is not undone.
      ru: Остальные доделывают текущую задачу и останавливаются. Сделанное не отменяется.

  - id: max33
    title: {en: "Release with max_fail_percentage: 33", ru: "Выкатываем с max_fail_percentage: 33"}
    play: {playbook: percentage.yml, args: [-e, most=33]}
    expect:
      equals:
        all: {ok: 1, changed: 0}
        node2: {ok: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: A third of the nodes is just over this limit, so the play stops.
      ru: Треть узлов — чуть больше этого порога, и выкат останавливается.

  - id: max34
    title: {en: "Release with max_fail_percentage: 34", ru: "Выкатываем с max_fail_percentage: 34"}
    play: {playbook: percentage.yml, args: [-e, most=34]}
    expect:
      equals:
        all: {ok: 2, changed: 1}
        node2: {ok: 0, changed: 0, failed: 1}
        run: {exit: 2}
    explain:
      en: The share has to exceed the limit, and it is counted for each batch.
      ru: Доля должна превысить порог, и считается она для каждой партии отдельно.

  - id: serial
    title: {en: "Release with serial: 1", ru: "Выкатываем с serial: 1"}
    play: {playbook: serial.yml}
    expect:
      equals:
        node1: {ok: 2, changed: 1}
        node2: {ok: 0, failed: 1}
        node3: {in_recap: no}
        run: {exit: 2}
    explain:
      en: A whole batch failed, which ends the play. The node that was never reached is missing from the recap.
      ru: Упала целая партия, и это конец выката. Узла, до которого не дошли, в отчёте просто нет.

  - id: versions
    title: {en: Compare the versions on the nodes, ru: Сравниваем версии на узлах}
    probe:
      read:
        default:
          command: cat /opt/version-default
          label: {en: default, ru: по умолчанию}
        fatal:
          command: cat /opt/version-fatal
          label: {en: any_errors_fatal, ru: any_errors_fatal}
        max33:
          command: cat /opt/version-max33
          label: {en: max_fail 33, ru: max_fail 33}
        max34:
          command: cat /opt/version-max34
          label: {en: max_fail 34, ru: max_fail 34}
        serial:
          command: cat /opt/version-serial
          label: {en: serial 1, ru: serial 1}
    expect:
      equals:
        all: {default: old, fatal: old, max33: old, max34: old, serial: old}
        node1: {default: new, max34: new, serial: new}
        node3: {default: new, max34: new}
    explain:
      en: The default leaves a fleet of two versions. Stopping early keeps it whole only if the check comes before the change; serial limits the damage.
      ru: По умолчанию парк остаётся на двух версиях. Ранняя остановка спасает, только если проверка стоит раньше изменения; serial ограничивает ущерб.
