format: 1
order: 210
topic: {en: What a green run does not tell you, ru: О чём молчит успешный запуск}
title: {en: changed=0 can mean that nothing was checked, ru: "changed=0 может значить, что ничего не проверено"}
steps:
  - id: fresh
    title: {en: Start from three blank nodes, ru: Начинаем с трёх чистых узлов}
    fresh: {nodes: 3}
    explain:
      en: Earlier nodes are replaced, so the experiments work in any order.
      ru: Прежние узлы заменены, поэтому опыты можно проводить в любом порядке.

  - id: script
    title: {en: Set the nodes up with the script, ru: Настраиваем узлы скриптом}
    local: {script: ../../setup-by-hand.sh}
    explain:
      en: All the nodes start out right.
      ru: Поначалу на всех узлах всё верно.

  - id: edit
    title: {en: Change one node by hand, ru: Правим один узел вручную}
    shell:
      node2: sudo sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf
    explain:
      en: Now there is drift for the playbook to find.
      ru: Теперь плейбуку есть что найти.

  - id: wrong
    title: {en: Apply a playbook with a wrong condition, ru: Применяем плейбук с неверным условием}
    play: {playbook: site.yml}
    expect:
      equals:
        all: {ok: 3, changed: 0, skipped: 1}
    explain:
      en: "ok equals the number of tasks only by chance: gathering facts counts as one. The counter that gives it away is skipped."
      ru: "ok совпал с числом задач случайно: сбор фактов тоже считается задачей. Выдаёт ошибку счётчик skipped."

  - id: still-drifted
    title: {en: Look at the nodes, ru: Смотрим на узлы}
    probe: &state {file: ../../probes.txt}
    expect:
      equals:
        all: {workers: 2}
        node2: {workers: 4}
    explain:
      en: "The recap was green, and the drift is still there: the task never ran."
      ru: "Отчёт был зелёным, а дрейф на месте: задача не выполнялась."

  - id: right
    title: {en: Correct the condition and apply again, ru: Исправляем условие и применяем снова}
    play: {playbook: site.yml, args: [-e, family=Debian]}
    expect:
      equals:
        all: {ok: 4, changed: 0, skipped: 0}
        node2: {changed: 1}
    explain:
      en: "Read a recap whole: is every node listed, and are skipped, ignored and unreachable what you meant? Only then does changed mean anything."
      ru: "Читайте отчёт целиком: все ли узлы в нём есть и те ли числа в skipped, ignored и unreachable. Только тогда changed о чём-то говорит."

  - id: repaired
    title: {en: Look at the nodes again, ru: Снова смотрим на узлы}
    probe: *state
    expect:
      equals:
        all: {workers: 2}
    explain:
      en: A task repairs drift only when it runs.
      ru: Задача чинит дрейф, только когда выполняется.
