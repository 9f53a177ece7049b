format: 1
order: 140
topic: {en: Writing a playbook, ru: Как писать плейбук}
title: {en: "When handlers run, and how one gets lost", ru: Когда выполняются обработчики и как они теряются}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: at-once
    title: {en: Change the config on all nodes at once, ru: Меняем конфигурацию на всех узлах сразу}
    play: {playbook: batches.yml, args: [-e, trial=at-once]}
    expect:
      equals:
        all: {ok: 2, changed: 2}
    explain:
      en: With no serial, handlers run once, at the end of the play.
      ru: Без serial обработчики выполняются один раз, в конце.

  - id: batched
    title: {en: "Change it in batches: one node, then the rest", ru: "Меняем её партиями: один узел, затем остальные"}
    play:
      playbook: batches.yml
      args: [-e, '{"trial": "batched", "batches": [1, 2]}']
    expect:
      equals:
        all: {ok: 2, changed: 2}
    explain:
      en: The recap is the same, so it cannot show the difference.
      ru: Отчёт тот же самый, разницы в нём не видно.

  - id: rounds
    title: {en: See which nodes restarted together, ru: "Смотрим, какие узлы перезапускались вместе"}
    probe:
      read:
        at_once:
          command: cat /var/log/at-once 2>/dev/null || echo absent
          label: {en: at once, ru: сразу}
        batched:
          command: cat /var/log/batched 2>/dev/null || echo absent
          label: {en: in batches, ru: партиями}
    expect:
      equals:
        all: {at_once: node1+node2+node3, batched: node2+node3}
        node1: {batched: node1}
    explain:
      en: With serial, handlers run after each batch, so some nodes keep serving while others restart.
      ru: "С serial обработчики идут после каждой партии: пока одни узлы перезапускаются, другие работают."

  - id: failed
    title:
      en: Change the config, and let a later task fail on one node
      ru: Меняем конфигурацию, и на одном узле падает следующая задача
    play: {playbook: lost.yml, args: [-e, trial=lost fails_on=node2]}
    expect:
      equals:
        all: {ok: 3, changed: 2}
        node2: {ok: 1, changed: 1, failed: 1}
        run: {exit: 2}
    explain:
      en: The failed node has the new config, and dropped out before its handler.
      ru: На упавшем узле конфигурация уже новая, но до обработчика он не дошёл.

  - id: rerun
    title: {en: Fix the fault and run again, ru: Устраняем сбой и запускаем снова}
    play: {playbook: lost.yml, args: [-e, trial=lost]}
    expect:
      equals:
        all: {ok: 2, changed: 0}
    explain:
      en: All green. The config is already right, so nothing notifies the handler.
      ru: Всё зелёное. Конфигурация уже верна, поэтому обработчик никто не вызывает.

  - id: forced
    title: {en: Repeat the failure with --force-handlers, ru: Повторяем сбой с --force-handlers}
    play: {playbook: lost.yml, args: [-e, trial=forced fails_on=node2, --force-handlers]}
    expect:
      equals:
        all: {ok: 3, changed: 2}
        node2: {ok: 2, failed: 1}
        run: {exit: 2}
    explain:
      en: Now a notified handler runs even on a node that has failed.
      ru: Теперь вызванный обработчик выполняется и на упавшем узле.

  - id: restarts
    title: {en: Count the restarts, ru: Считаем перезапуски}
    probe:
      read:
        lost:
          command: cat /var/log/lost 2>/dev/null | wc -l
          label: {en: after the green rerun, ru: после зелёного повтора}
        forced:
          command: cat /var/log/forced 2>/dev/null | wc -l
          label: {en: with force_handlers, ru: с force_handlers}
    expect:
      equals:
        all: {lost: 1, forced: 1}
        node2: {lost: 0}
    explain:
      en: "A lost handler stays lost: that service runs on its old config, and no later recap will say so."
      ru: "Потерянный обработчик не вернётся: служба работает со старой конфигурацией, и ни один отчёт об этом не скажет."
