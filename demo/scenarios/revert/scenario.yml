format: 1
order: 340
topic: {en: When something goes wrong, ru: Когда что-то пошло не так}
title: {en: Going back in git does not undo everything, ru: Откат в git отменяет не всё}
requires:
  - any_of: [git]
    install: {en: Install git with your system's package manager., ru: Установите git менеджером пакетов вашей системы.}
steps:
  - id: fresh
    title: {en: Start from a blank node, ru: Начинаем с чистого узла}
    fresh: {nodes: 1}

  - id: first
    title: {en: Commit a playbook that sets two workers, ru: Коммитим плейбук с двумя воркерами}
    local: {script: history.sh, args: [commit, first.yml, Two workers]}

  - id: tuned
    title:
      en: "Commit a change: eight workers, and a new task that writes a debug file"
      ru: "Коммитим правку: восемь воркеров и новая задача с файлом отладки"
    local: {script: history.sh, args: [commit, tuned.yml, Eight workers and debugging]}

  - id: apply
    title: {en: Apply the playbook, ru: Применяем плейбук}
    play: &site {playbook: $LAB_WORK/site.yml}

  - id: changed
    title: &look {en: Look at the node, ru: Смотрим на узел}
    probe: &probes
      read:
        workers:
          command: sed -n 's/^workers=//p' /etc/app.conf
          label: {en: workers, ru: воркеров}
        debug:
          file: /etc/app-debug.conf
          label: {en: debug file exists, ru: файл отладки есть}
    expect:
      equals:
        node1: {workers: 8, debug: yes}
    explain:
      en: Both halves of the change are on the node. Suppose that it turns out to be a mistake.
      ru: Обе части правки на узле. Допустим, правка оказалась ошибкой.

  - id: revert
    title: {en: Undo the change with git revert, ru: Отменяем правку через git revert}
    local: {script: history.sh, args: [revert]}
    show: true

  - id: back
    title: {en: Apply the playbook as it was before, ru: Применяем плейбук в прежнем виде}
    play: *site
    expect:
      equals:
        node1: {ok: 1, changed: 1}
    explain:
      en: The playbook has one task again, and the run is green.
      ru: В плейбуке снова одна задача, и запуск прошёл успешно.

  - id: left
    title: *look
    probe: *probes
    expect:
      equals:
        node1: {workers: 2, debug: yes}
    explain:
      en: The value is back, but the file is still there. Ansible remembers no earlier run, and leaves alone what no task describes.
      ru: Значение вернулось, а файл остался. Ansible не помнит прошлых запусков и не трогает то, что не описано ни в одной задаче.

  - id: absent
    title: {en: "Commit a task with state: absent", ru: "Коммитим задачу со state: absent"}
    local: {script: history.sh, args: [commit, absent.yml, No debug file]}

  - id: remove
    title: {en: Apply the playbook, ru: Применяем плейбук}
    play: *site
    expect:
      equals:
        node1: {ok: 2, changed: 1}
    explain:
      en: That a file does not exist is a state too, and has to be described.
      ru: Отсутствие файла — тоже состояние, и его нужно описать.

  - id: gone
    title: *look
    probe: *probes
    expect:
      equals:
        node1: {workers: 2, debug: no}
    explain:
      en: Keep that task until it has run on every node, and only then delete it.
      ru: Держите эту задачу, пока она не выполнится на всех узлах, и только потом удаляйте.
