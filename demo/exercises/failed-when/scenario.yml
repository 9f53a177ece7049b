format: 1
order: 113
title: {en: Tell a failure from a false alarm, ru: Отличить сбой от ложной тревоги}
exercise:
  task:
    en: |
      `site.yml` runs `shop-import`, which loads new prices from `/srv/shop/new.csv`. Its exit code
      misleads Ansible, and the program cannot be changed. Make the playbook tell the truth:

      1. Every run calls `shop-import` once.
      2. `imported N prices` with code 0 is a change, for any number N.
      3. `nothing to import` with code 1 is a success, and no change.
      4. A message that starts with `ERROR` fails the run, although the code is 0.
      5. Any other case of a code that is not 0 fails the run too, whatever is printed.

      ## Your own rule for a failure

      `command` fails when the exit code, `rc`, is not 0. `failed_when` replaces that rule with your
      condition, and `changed_when` does the same for a change. Both are written as `when` is, and
      can read the task's own registered result. Join conditions with `and`, `or` and brackets; a
      list means `and`. `ignore_errors: true` is different: it goes on after any failure at all.

      ```yaml
      - name: Empty the mail queue
        ansible.builtin.command: mail-flush
        register: flush
        changed_when: "'sent' in flush.stdout"
        failed_when: flush.rc > 2 or 'refused' in flush.stderr
      ```

      Try it with `c`: run `ansible-playbook site.yml -v` twice, and read `rc` and `stdout`. Then
      give the shop a bad line with `ssh node1 'echo tea > /srv/shop/new.csv'`, and run it again. A
      good line is `tea,4`.

      Read more: `ansible-doc -t keyword failed_when`
    ru: |
      `site.yml` запускает программу `shop-import`, которая загружает новые цены из
      `/srv/shop/new.csv`. Её код возврата сбивает Ansible с толку, а исправить её нельзя.
      Добейтесь, чтобы плейбук говорил правду:

      1. Каждый запуск вызывает `shop-import` один раз.
      2. `imported N prices` с кодом 0 — это изменение, при любом числе N.
      3. `nothing to import` с кодом 1 — это успех без изменений.
      4. Сообщение, которое начинается с `ERROR`, завершает запуск ошибкой, хотя код равен 0.
      5. В остальных случаях ненулевой код — тоже ошибка, что бы программа ни напечатала.

      ## Своё правило для ошибки

      `command` завершается ошибкой, когда код возврата, `rc`, не равен 0. `failed_when` заменяет
      это правило вашим условием, а `changed_when` так же решает, было ли изменение. Оба пишутся как
      `when` и видят сохранённый результат своей же задачи. Условия соединяют через `and`, `or` и
      скобки; список означает `and`. `ignore_errors: true` — другое дело: с ним плейбук идёт дальше
      после любой ошибки.

      ```yaml
      - name: Отправляем почту из очереди
        ansible.builtin.command: mail-flush
        register: flush
        changed_when: "'sent' in flush.stdout"
        failed_when: flush.rc > 2 or 'refused' in flush.stderr
      ```

      Попробуйте, нажав `c`: дважды выполните `ansible-playbook site.yml -v` и посмотрите на `rc` и
      `stdout`. Затем подложите магазину неверную строку командой
      `ssh node1 'echo tea > /srv/shop/new.csv'` и запустите плейбук ещё раз. Верная строка выглядит
      так: `tea,4`.

      Подробнее: `ansible-doc -t keyword failed_when`
  why:
    en: >-
      `failed_when` replaces the usual rule and does not add to it, so the condition has to mention
      `rc` again. It excuses the code 1 only with one known message, because a locked database gives
      that code as well. So a failure that nobody has foreseen still stops the run. `ignore_errors` would excuse
      them all: the run would succeed, and the shop would go on selling at the old prices.
    ru: >-
      `failed_when` не дополняет обычное правило, а заменяет его, поэтому про `rc` в условии
      приходится сказать заново. Код 1 прощается только с одним известным сообщением, ведь тот же
      код даёт и заблокированная база. Поэтому сбой, которого никто не предвидел, всё равно остановит
      запуск. `ignore_errors` простил бы всё подряд: запуск был бы успешным, а магазин торговал бы
      по старым ценам.
  hints:
    - en: One task is enough. Give it register, and then changed_when and failed_when, which read stdout and rc from that variable.
      ru: Хватит одной задачи. Добавьте ей register, а затем changed_when и failed_when, которые читают stdout и rc из этой переменной.
    - en: 'There are two kinds of failure, so join them with or. One is ERROR in the output. The other is any code but 0, except the code 1 together with the harmless message.'
      ru: 'Сбои бывают двух видов, поэтому соедините их через or. Первый — ERROR в выводе. Второй — любой ненулевой код, кроме кода 1 вместе с безобидным сообщением.'
    - en: 'After register: result, write failed_when: "''ERROR'' in result.stdout or (result.rc == 1 and ''nothing to import'' not in result.stdout) or result.rc not in [0, 1]". changed_when looks for the word imported.'
      ru: 'После register: result напишите failed_when: "''ERROR'' in result.stdout or (result.rc == 1 and ''nothing to import'' not in result.stdout) or result.rc not in [0, 1]". А changed_when ищет слово imported.'
  wording:
    - {en: The shop has its new prices, ru: В магазине новые цены}
    - {en: Import the new prices, ru: Загружаем новые цены}
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  - id: prepare
    title: {en: Install shop-import and bring new prices, ru: Ставим shop-import и приносим новые цены}
    shell:
      all: |
        sudo sh -e <<'END'
        install -d -o student /srv/shop
        mkdir -p /var/lib/shop
        cat > /usr/local/bin/shop-import <<'PROGRAM'
        #!/bin/sh
        set -e
        new=/srv/shop/new.csv
        echo called >> /var/log/shop-import.log
        if [ -e /var/lib/shop/lock ]; then
            echo "the database is locked" >&2
            exit 1
        fi
        if [ ! -s "$new" ]; then
            echo "nothing to import"
            exit 1
        fi
        if bad=$(grep -vn -m 1 ',[0-9][0-9]*$' "$new"); then
            echo "ERROR: line ${bad%%:*} has no price"
            exit 0
        fi
        cat "$new" >> /var/lib/shop/prices.csv
        echo "imported $(wc -l < "$new") prices"
        rm "$new"
        PROGRAM
        chmod 755 /usr/local/bin/shop-import
        END
        printf 'tea,4\ncoffee,6\ncocoa,5\n' > /srv/shop/new.csv

  - id: apply
    title:
      en: An import succeeds, and is reported as a change
      ru: Загрузка проходит и считается изменением
    points: 0
    play: &watched {playbook: starter/site.yml, snapshot: true, ignore: [/var/log/shop-import.log]}
    expect:
      equals:
        all: {hidden_changes: 0}
    advice:
      en: shop-import printed "imported 3 prices", and no change was reported. changed_when has to be true for that output, which is in stdout of the registered result.
      ru: shop-import напечатала «imported 3 prices», а об изменении не сообщено. При таком выводе changed_when должно быть истинно, а сам вывод лежит в stdout сохранённого результата.

  - id: again
    title:
      en: With nothing to import, a run succeeds and reports no change
      ru: Когда загружать нечего, запуск успешен и без изменений
    play: *watched
    expect:
      equals:
        run: {changed: 0}
    advice:
      en: This time there was nothing to import. A command is reported as a change unless changed_when is false, so let that condition look for what only a real import prints.
      ru: На этот раз загружать было нечего. Команда считается изменением, если только changed_when не ложно, поэтому пусть это условие ищет то, что печатается лишь при настоящей загрузке.

  - id: called
    title: {en: Each run calls shop-import once, ru: Каждый запуск вызывает shop-import один раз}
    probe:
      read:
        calls:
          command: cat /var/log/shop-import.log 2> /dev/null | wc -l
          label: {en: calls in two runs, ru: вызовов за два запуска}
    expect:
      equals:
        all: {calls: 2}
    advice:
      en: Only shop-import knows whether it has work to do, so call it in every run, with no guard such as removes or when. One registered result is enough for all your conditions.
      ru: Есть ли работа, знает только сама shop-import, поэтому вызывайте её при каждом запуске, без условий вроде removes или when. Одного сохранённого результата хватит для всех ваших проверок.

  - id: more
    title: {en: Bring twelve more prices, ru: Приносим ещё двенадцать цен}
    shell:
      all: seq -f 'cup%g,9' 12 > /srv/shop/new.csv

  - id: next
    title: {en: An import of another size is a change too, ru: Загрузка другого размера — тоже изменение}
    play: *watched
    expect:
      equals:
        all: {hidden_changes: 0}
    advice:
      en: This time shop-import printed "imported 12 prices", and no change was reported. The number may be typed into changed_when.
      ru: На этот раз shop-import напечатала «imported 12 prices», а об изменении не сообщено. Возможно, в changed_when вписано число.

  - id: spoil
    title: {en: Bring a line with no price, ru: Приносим строку без цены}
    shell:
      all: printf 'milk,2\nsugar\n' > /srv/shop/new.csv

  - id: refused
    title: {en: ERROR with code 0 fails the run, ru: ERROR с кодом 0 завершает запуск ошибкой}
    play: {playbook: starter/site.yml}
    expect: &fails
      equals:
        run: {exit: 2}
    advice:
      en: 'shop-import printed "ERROR: line 2 has no price" to stdout, with code 0. That alone has to make failed_when true. Check that it reads stdout, and not stderr. If it is a list of conditions, it is true only if all of them are. Check too that ignore_errors does not hide the failure.'
      ru: 'shop-import напечатала в stdout «ERROR: line 2 has no price» и вернула 0. Одного этого должно хватать, чтобы failed_when стало истинным. Проверьте, что условие читает stdout, а не stderr. Если это список условий, он истинен, лишь когда верны все. Проверьте и то, что ошибку не скрывает ignore_errors.'

  - id: lock
    title: {en: Lock the database, ru: Блокируем базу}
    shell:
      all: echo milk,2 > /srv/shop/new.csv && sudo touch /var/lib/shop/lock

  - id: locked
    title:
      en: Code 1 with another message fails the run
      ru: Код 1 с другим сообщением завершает запуск ошибкой
    play: {playbook: starter/site.yml}
    expect: *fails
    advice:
      en: The lab locked the database, so shop-import said so in stderr and returned 1. failed_when replaces the usual rule about the code. Code 1 is harmless only together with "nothing to import".
      ru: Лаборатория заблокировала базу, и shop-import сообщила об этом в stderr и вернула 1. failed_when заменяет обычное правило о коде возврата. Код 1 безобиден только вместе с «nothing to import».

  - id: break
    title: {en: Let shop-import break at its very end, ru: Ломаем shop-import в самом конце}
    shell:
      all: sudo rm /var/lib/shop/lock && echo 'exit 1' | sudo tee -a /usr/local/bin/shop-import

  - id: crashed
    title:
      en: Code 1 after an import fails the run
      ru: Код 1 после загрузки завершает запуск ошибкой
    play: {playbook: starter/site.yml}
    expect: *fails
    advice:
      en: This time shop-import printed its usual "imported" line, and then returned 1 with no other message. Only rc shows such a failure. A list of known errors misses it, so let the condition fail every code but 0, and excuse the one harmless case.
      ru: На этот раз shop-import напечатала обычную строку с «imported», а потом молча вернула 1. Такой сбой виден только по rc. Список известных ошибок его пропустит, поэтому пусть условие считает сбоем любой код, кроме 0, и прощает один безобидный случай.

  - id: break-again
    title: {en: Let it break with nothing to import, ru: 'Ломаем её и тогда, когда загружать нечего'}
    shell:
      all: rm -f /srv/shop/new.csv && sudo sed -i 's/exit 1$/exit 3/' /usr/local/bin/shop-import

  - id: idle
    title:
      en: Even with nothing to import, only code 1 is a success
      ru: Даже если загружать нечего, успехом считается только код 1
    play: {playbook: starter/site.yml}
    expect: *fails
    advice:
      en: This time shop-import printed "nothing to import", and returned 3. Those words excuse only the code 1, so the condition has to look at both.
      ru: На этот раз shop-import напечатала «nothing to import» и вернула код 3. Эти слова оправдывают только код 1, поэтому в условии нужно проверять и то и другое.
