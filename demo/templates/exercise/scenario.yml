# yaml-language-server: $schema=scenario.schema.json
# Check it: lab exercise test PATH
# Hand it out: lab exercise pack PATH homework.zip
format: 1
title: {en: Greet every login, ru: Приветствие при входе}
exercise:
  task:
    en: |
      In `site.yml`, make `/etc/motd` on every node say `welcome`. Write why in `NOTES.md`.
    ru: |
      Добейтесь в `site.yml`, чтобы в `/etc/motd` каждого узла стояло `welcome`. В `NOTES.md`
      напишите, зачем это нужно.
  hints:
    - {en: ansible.builtin.copy takes content., ru: У ansible.builtin.copy есть аргумент content.}
steps:
  - id: fresh
    title: {en: Start blank nodes, ru: Поднимаем чистые узлы}
    fresh: {nodes: 2}

  # In a play, starter/ is the student's folder.
  - id: apply
    title: {en: The playbook succeeds and reports its changes, ru: Плейбук отрабатывает и сообщает об изменениях}
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [runs]
      modules: {forbid: [shell, command]}
      equals:
        all: {hidden_changes: 0}

  - id: state
    title: {en: The greeting is in place, ru: Приветствие на месте}
    probe:
      read:
        motd: {file: /etc/motd, get: content}
    expect:
      equals:
        all: {motd: welcome}
    points: 2

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [idempotent, runs]

  # In a command, the student's folder is $LAB_ANSWER.
  - id: notes
    title: {en: NOTES.md is written, ru: Файл NOTES.md написан}
    local: {run: test -s "$LAB_ANSWER/NOTES.md"}
    expect:
      equals:
        run: {exit: 0}
    advice: {en: Write NOTES.md beside site.yml., ru: Создайте NOTES.md рядом с site.yml.}
