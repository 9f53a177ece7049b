format: 1
order: 95
title: {en: Find a value in a task's result, ru: Найти значение в результате задачи}
exercise:
  task:
    en: |
      The shop imports a price list, the only file in `/srv/shop/incoming`, as the user `importer`.
      The file's name and the user's number differ at each grading. The two tasks in `site.yml`
      already learn both. Find where their results hold them, and extend the playbook:

      1. `/etc/shop-import.conf` has a line with `uid=` and the number of `importer`.
      2. It also has a line with `file=` and the full path of the price list.
      3. A run without `-v` prints that path, but not the search's other details of the file.
      4. A second run changes nothing. When either value changes, the next run writes the new one.

      ## A task's result

      Every task returns a result, and `register` keeps it in a variable. The module `debug` prints
      a variable with `var`, or a text with `msg`. Print the whole result first, and then work your
      way in: `.name` takes a key from `{ }`, and `[0]` takes the first item from `[ ]`.

      ```yaml
      - name: Look at the mailbox
        ansible.builtin.stat:
          path: /var/mail
        register: mailbox

      - name: Show all of it, but only with -v
        ansible.builtin.debug:
          var: mailbox
          verbosity: 1

      - name: Show its owner
        ansible.builtin.debug:
          msg: It belongs to {{ mailbox.stat.pw_name }}
      ```

      Try it with `c`: `ansible-playbook site.yml -v` prints each task's result on one line, even
      before you edit anything. `debug` lays it out so that it is easier to read.

      Read more: `ansible-doc debug`. `ansible-doc find` lists a result's keys under `RETURN VALUES`.
    ru: |
      Магазин загружает прайс-лист — единственный файл в `/srv/shop/incoming` — от имени
      пользователя `importer`. Имя файла и номер пользователя при каждой проверке новые. Две задачи
      в `site.yml` уже узнают и то и другое. Найдите эти значения в их результатах и допишите
      плейбук:

      1. В `/etc/shop-import.conf` есть строка с `uid=` и номером пользователя `importer`.
      2. Там же есть строка с `file=` и полным путём к прайс-листу.
      3. Запуск без `-v` печатает этот путь, но не прочие найденные сведения о файле.
      4. Второй запуск ничего не меняет. Если одно из значений изменилось, следующий запуск
         записывает новое.

      ## Результат задачи

      Каждая задача возвращает результат, а `register` сохраняет его в переменную. Модуль `debug`
      печатает переменную (`var`) или текст (`msg`). Сначала напечатайте результат целиком, а потом
      идите вглубь: `.имя` берёт ключ из `{ }`, а `[0]` — первый элемент из `[ ]`.

      ```yaml
      - name: Смотрим на почтовый ящик
        ansible.builtin.stat:
          path: /var/mail
        register: mailbox

      - name: Показываем всё, но только с -v
        ansible.builtin.debug:
          var: mailbox
          verbosity: 1

      - name: Показываем владельца
        ansible.builtin.debug:
          msg: Владелец — {{ mailbox.stat.pw_name }}
      ```

      Попробуйте, нажав `c`: `ansible-playbook site.yml -v` печатает результат каждой задачи одной
      строкой, даже если вы ещё ничего не правили. `debug` выводит его в более удобном виде.

      Подробнее: `ansible-doc debug`. Ключи результата `ansible-doc find` перечисляет в разделе
      `RETURN VALUES`.
  why:
    en: >-
      `debug` is for finding where a value lies, and not for copying the value: what you saw holds
      for one node on one day, while a registered result is new at each run. Every module shapes its
      result in its own way, so look before you guess. `find` gives a list even for one file, hence
      the `[0]`. Only the path is printed in the end, because whole results bury the line that
      matters, and may put a password into a log.
    ru: >-
      `debug` нужен, чтобы узнать, где лежит значение, а не чтобы его списать: увиденное верно для
      одного узла и одного дня, а сохранённый результат при каждом запуске свежий. У каждого модуля
      результат устроен по-своему, поэтому не гадайте, а смотрите. `find` возвращает список даже для
      одного файла, отсюда `[0]`. В итоге печатается только путь: в полных результатах теряется
      нужная строка, а в журнал с ними может попасть пароль.
  hints:
    - en: Give each of the two tasks a register of its own, indented as the task's own name is. Print both variables with debug, and run the playbook in the control shell.
      ru: Добавьте каждой из двух задач свой register, с тем же отступом, что у name самой задачи. Напечатайте обе переменные через debug и запустите плейбук в управляющей оболочке.
    - en: The number is a key at the top of the first result. The path lies deeper in the second, in the first item of the list files. One task with copy can write both lines.
      ru: Номер лежит на верхнем уровне первого результата. Путь спрятан глубже во втором, в первом элементе списка files. Обе строки запишет одна задача с copy.
    - en: 'After register: account and register: search, the values are {{ account.uid }} and {{ search.files[0].path }}. Leave one debug, with var: search.files[0].path.'
      ru: 'После register: account и register: search нужные значения — это {{ account.uid }} и {{ search.files[0].path }}. Оставьте один debug, с var: search.files[0].path.'
  wording:
    - {en: The import knows its user and its file, ru: Для загрузки известны пользователь и файл}
    - {en: User importer exists, ru: Пользователь importer существует}
    - {en: Look for the price list, ru: Ищем прайс-лист}
    - {en: Show the path of the price list, ru: Показываем путь к прайс-листу}
    - {en: The import has its settings, ru: Настройки загрузки записаны}
    - en: Write your tasks here, indented as this line is.
      ru: Пишите задачи здесь, с таким же отступом, как у этой строки.
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  - id: prepare
    title: {en: Add the user and a price list, ru: Добавляем пользователя и прайс-лист}
    shell:
      all: |
        sudo sh -e <<'END'
        useradd --create-home --uid "$(shuf -i 10000-39999 -n 1)" importer
        mkdir -p /srv/shop/incoming
        echo tea,4 > "/srv/shop/incoming/prices-$(shuf -i 100000-999999 -n 1).csv"
        END

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    points: 0
    play: {playbook: starter/site.yml}
    expect:
      claims: [runs]

  - id: state
    title: {en: The settings have this node's values, ru: В настройках значения этого узла}
    probe:
      read:
        uid:
          command: |
            found=$(sudo sed -n 's/^uid=//p' /etc/shop-import.conf 2> /dev/null)
            [ -n "$found" ] || { echo absent; exit; }
            [ "$found" = "$(id -u importer)" ] && echo valid || printf '%.50s\n' "$found"
          label: {en: uid, ru: uid}
          advice:
            en: That is not the number of importer on this node. It differs at each grading, so it cannot be typed in. Take it from the result of the task with user, and check with debug that the key holds the number alone.
            ru: На этом узле у importer другой номер. При каждой проверке он новый, так что вписать его не получится. Возьмите его из результата задачи с user и проверьте через debug, что под выбранным ключом лежит именно номер.
          if_found:
            absent:
              en: /etc/shop-import.conf needs a line that starts with uid=, and then has the number. register keeps the result of the task with user, and copy can write the file.
              ru: В /etc/shop-import.conf нужна строка, которая начинается с uid=, а дальше идёт номер. Результат задачи с user сохранит register, а файл запишет copy.
        file:
          command: |
            found=$(sudo sed -n 's/^file=//p' /etc/shop-import.conf 2> /dev/null)
            [ -n "$found" ] || { echo absent; exit; }
            [ "$found" = "$(ls -d /srv/shop/incoming/*)" ] && echo valid || printf '%.50s\n' "$found"
          label: {en: file, ru: file}
          advice:
            en: That is not the full path of this node's price list. Its name differs at each grading, so it cannot be typed in. Take it from the result of the task with find.
            ru: Полный путь к прайс-листу на этом узле другой. При каждой проверке имя файла новое, так что вписать его не получится. Возьмите путь из результата задачи с find.
          if_found:
            absent:
              en: /etc/shop-import.conf needs a line that starts with file=, and then has the path. It is in the result of the task with find.
              ru: В /etc/shop-import.conf нужна строка, которая начинается с file=, а дальше идёт путь. Он есть в результате задачи с find.
            '[[{]*':
              en: That is a whole list or dictionary, and the path is inside it. Go further in. [0] takes a list's first item, and .name takes a key.
              ru: Это целый список или словарь, а путь лежит внутри. Идите глубже. [0] берёт первый элемент списка, а .имя — ключ.
    expect:
      equals:
        all: {uid: valid, file: valid}

  - id: again
    title: {en: A second run changes nothing, ru: Второй запуск ничего не меняет}
    points: 0
    play: {playbook: starter/site.yml, snapshot: true}
    expect:
      claims: [idempotent, runs]

  # The next run's output is searched for the path, so these values are fixed.
  - id: replace
    title: {en: Change the user's number and the price list, ru: Меняем номер пользователя и прайс-лист}
    shell:
      all: |
        sudo sh -e <<'END'
        usermod --uid 4321 importer
        rm -f /srv/shop/incoming/*
        echo tea,5 > /srv/shop/incoming/prices-autumn.csv
        END

  - id: shown
    title:
      en: A run prints the path, and not the file's other details
      ru: Запуск печатает путь, но не прочие сведения о файле
    play: {playbook: starter/site.yml}
    expect:
      contains:
        run: {output: /srv/shop/incoming/prices-autumn.csv}
      lacks:
        run: {output: isblk}
    advice:
      en: 'A run without -v has to print the path alone. debug prints it if var: leads all the way to the path, or if msg: has it inside {{ }}. A debug of anything larger needs verbosity: 1, or has to go. A loop prints each of its items whole, too.'
      ru: 'Запуск без -v должен печатать один только путь. debug выведет его, если var: ведёт до самого пути или если в msg: он стоит внутри {{ }}. А debug, который печатает больше, уберите или добавьте ему verbosity: 1. Цикл тоже печатает каждый свой элемент целиком.'

  - id: followed
    title: {en: The settings follow the new values, ru: В настройки попали новые значения}
    probe:
      read:
        uid:
          command: sudo sed -n 's/^uid=//p' /etc/shop-import.conf 2> /dev/null | grep . || echo absent
          label: {en: uid, ru: uid}
        file:
          command: sudo sed -n 's/^file=//p' /etc/shop-import.conf 2> /dev/null | grep . || echo absent
          label: {en: file, ru: file}
    expect:
      equals:
        all: {uid: 4321, file: /srv/shop/incoming/prices-autumn.csv}
    advice:
      en: The lab gave importer another number, and replaced the price list. The settings may be written only once, an old line may have stayed, or the playbook may set the number itself.
      ru: Лаборатория сменила номер пользователя importer и прайс-лист. Возможно, настройки пишутся только один раз, в файле осталась старая строка или номер задаёт сам плейбук.
