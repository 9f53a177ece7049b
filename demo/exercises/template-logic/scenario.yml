format: 1
order: 122
title: {en: Conditions and commas in a template, ru: Условия и запятые в шаблоне}
exercise:
  task:
    en: |
      The shop loads its goods from `/srv/goods.sql`, which `site.yml` renders already. Write
      `templates/goods.sql.j2`, so that `shop_goods` from `group_vars/web.yml` comes to this:

      ```sql
      DELETE FROM goods;
      INSERT INTO goods VALUES
      ('tea', 3),
      ('coffee', 5);
      ```

      1. The database accepts the file. One `INSERT` adds, in the list's order, each good whose
         `stock` is above 0.
      2. Each good is on its own line, with no other lines between the goods.
      3. The file follows another list. No name has a quote in it.
      4. If the list is empty, or all is sold out, the file only empties the table: an `INSERT` with
         no rows is an error.

      ## Logic in a template

      `{% if %}`, `{% else %}` and `{% endif %}` choose what is printed. An `if` in the `for` tag
      itself skips entries. Inside a loop, `loop.first` and `loop.last` are true in its first and in
      its last pass:

      ```jinja
      {% for room in rooms if room.beds > 1 %}
      room {{ room.number }}
      {%- if not loop.last %} or{% endif +%}
      {% endfor %}
      ```

      Ansible removes the line break that follows a `{% %}` tag, and a plus, as in `+%}`, keeps it.
      A minus, as in `{%-` or `-%}`, removes all spaces and line breaks on that side of the tag. So
      the example prints a line for each room, and all but the last end in `or`.

      Try it with `c`. The node's program `check-goods` gives your file to a test database, and
      prints the table or the error:

      ```sh
      ansible-playbook site.yml --diff
      ssh node1 check-goods
      ansible-playbook site.yml --diff -e '{"shop_goods": []}'
      ```

      Read more: `ansible-doc template`, under `trim_blocks`.
    ru: |
      Магазин загружает товары из `/srv/goods.sql`; задача для него в `site.yml` уже есть. Напишите
      `templates/goods.sql.j2`, чтобы из `shop_goods` в `group_vars/web.yml` получалось:

      ```sql
      DELETE FROM goods;
      INSERT INTO goods VALUES
      ('tea', 3),
      ('coffee', 5);
      ```

      1. База данных принимает файл. Один `INSERT` добавляет в порядке списка все товары, у которых
         `stock` больше 0.
      2. Каждый товар занимает свою строку, и других строк между товарами нет.
      3. Файл верен и при другом списке. Кавычек в названиях не бывает.
      4. Если список пуст или всё распродано, файл только очищает таблицу: `INSERT` без товаров —
         это ошибка.

      ## Логика в шаблоне

      `{% if %}`, `{% else %}` и `{% endif %}` выбирают, что выводить. Условие `if` в самом теге
      `for` пропускает лишние элементы. Внутри цикла `loop.first` истинно на первом проходе, а
      `loop.last` — на последнем:

      ```jinja
      {% for room in rooms if room.beds > 1 %}
      room {{ room.number }}
      {%- if not loop.last %} or{% endif +%}
      {% endfor %}
      ```

      Перевод строки сразу после тега `{% %}` Ansible убирает, а плюс, как в `+%}`, его сохраняет.
      Минус, как в `{%-` или `-%}`, убирает со своей стороны тега все пробелы и переводы строк.
      Поэтому пример выводит по строке на комнату, и все, кроме последней, кончаются на `or`.

      Попробуйте, нажав `c`. Программа `check-goods` на узле отдаёт ваш файл пробной базе и печатает
      таблицу или ошибку:

      ```sh
      ansible-playbook site.yml --diff
      ssh node1 check-goods
      ansible-playbook site.yml --diff -e '{"shop_goods": []}'
      ```

      Подробнее: `ansible-doc template`, параметр `trim_blocks`.
  why:
    en: >-
      The condition stands in the `for` tag, so `loop.last` means the last good that is printed.
      With an `if` inside the loop it means the last entry of the list, and a comma is left over on
      the day that this entry sells out. `INSERT` is printed under `loop.first`, so it is there only
      if a row follows. Each of these mistakes gives a green run, so try a template on an empty list
      too, and give the result to the program that will read it.
    ru: >-
      Условие стоит в теге `for`, поэтому `loop.last` означает последний выведенный товар. С `if`
      внутри цикла это был бы последний элемент списка, и в день, когда его раскупят, осталась бы
      лишняя запятая. `INSERT` выводится по условию `loop.first`, то есть только если за ним будет
      товар. При любой из этих ошибок запуск зелёный, поэтому проверяйте шаблон и на пустом списке,
      а результат показывайте той программе, которая будет его читать.
  hints:
    - en: Print DELETE once, above the loop. In the loop, print one good, and after it a comma, or a semicolon if it is the last.
      ru: DELETE выведите один раз, до цикла. В цикле выводите один товар, а после него запятую или, если он последний, точку с запятой.
    - en: Start the loop with {% for good in shop_goods if good.stock > 0 %}. Print the INSERT line inside it, under {% if loop.first %}, and an empty loop prints none.
      ru: Начните цикл с {% for good in shop_goods if good.stock > 0 %}. Строку INSERT выводите внутри него, под {% if loop.first %}, тогда пустой цикл её не выведет.
    - en: "A good's line is ('{{ good.name }}', {{ good.price }}){% if loop.last %};{% else %},{% endif +%}"
      ru: "Строка товара такая: ('{{ good.name }}', {{ good.price }}){% if loop.last %};{% else %},{% endif +%}"
  wording:
    - {en: The shop has its list of goods, ru: У магазина есть список товаров}
    - {en: The SQL file is rendered, ru: Файл SQL собран из шаблона}
    - {en: Write the template here., ru: Напишите шаблон здесь.}
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  - id: prepare
    title: {en: Install check-goods, ru: Устанавливаем check-goods}
    shell:
      all: |
        sudo tee /usr/local/bin/check-goods > /dev/null <<'END'
        #!/usr/bin/python3
        """Load /srv/goods.sql into a database that has one old row, and print what came of it."""
        import re
        import sqlite3
        import sys

        try:
            text = open("/srv/goods.sql").read()
        except FileNotFoundError:
            sys.exit("absent")
        database = sqlite3.connect(":memory:")
        database.executescript("CREATE TABLE goods (name, price); INSERT INTO goods VALUES ('old', 9)")
        statements = []
        database.set_trace_callback(statements.append)
        try:
            database.executescript(text)
            rows = database.execute("SELECT name, price FROM goods").fetchall()
        except sqlite3.Error as error:
            sys.exit(f"sql: {' '.join(str(error).split())}")

        def strip_comments(sql):
            return re.sub(r"--[^\n]*|/\*.*?\*/", "", sql, flags=re.DOTALL)

        inserts = [sql for sql in statements if re.match(r"(?i)\s*insert", strip_comments(sql))]
        lines = strip_comments(text).split("\n")
        places = []
        for name, _ in rows:
            places += [n for n, line in enumerate(lines) if f"'{name}'" in line.replace('"', "'")]
        steps = {below - above for above, below in zip(places, places[1:])}
        print("sql: valid")
        print("table:", ", ".join(f"{name}={price}" for name, price in rows) or "none")
        print("inserts:", len(inserts))
        print("lines:", "joined" if 0 in steps else "apart" if steps - {1} else "valid")
        END
        sudo chmod 755 /usr/local/bin/check-goods

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    play: {playbook: starter/site.yml}

  - id: state
    title: {en: The database gets the goods in stock, ru: В базу попадают товары в наличии}
    probe:
      read:
        sql:
          command: &read-sql "sudo check-goods 2>&1 | sed -n -e 's/^sql: //p' -e '/^absent$/p' | grep . || echo unreadable"
          label: {en: SQL, ru: SQL}
          advice:
            en: The database refuses the file. Check for a comma after the last good, or a missing one between two, and for the quotes around names. ansible-playbook site.yml --diff shows what the template comes to.
            ru: База не принимает файл. Проверьте, нет ли запятой после последнего товара, есть ли запятые между товарами и кавычки вокруг названий. Что получается из шаблона, покажет ansible-playbook site.yml --diff.
          if_found:
            absent: &absent
              en: The playbook has to render the template to /srv/goods.sql, as the task in site.yml did at the start.
              ru: Плейбук должен собирать из шаблона /srv/goods.sql, как это делала исходная задача в site.yml.
            'no such column*':
              en: SQL takes a word without quotes for the name of a column. Put single quotes around a good's name.
              ru: Слово без кавычек SQL считает именем столбца. Название товара нужно взять в одинарные кавычки.
            'near "INSERT"*':
              en: The statement before an INSERT has no semicolon at its end, or the INSERT line is printed more than once.
              ru: Перед INSERT предыдущая команда не закрыта точкой с запятой, или строка INSERT выводится несколько раз.
        table: &table
          command: &read-table "sudo check-goods 2>&1 | sed -n 's/^table: //p' | grep . || echo unreadable"
          label: {en: table, ru: таблица}
          advice:
            en: The table needs the name and the price of each entry of shop_goods whose stock is above 0, in the list's order. The lab also tries other lists.
            ru: В таблице нужны название и цена каждого элемента shop_goods, у которого stock больше 0, в порядке списка. Лаборатория пробует и другие списки.
          if_found: &old-row
            'old=9*':
              en: The row old was in the table before, and has stayed. Whatever the list holds, the file has to start with DELETE FROM goods;
              ru: Строка old была в таблице раньше и осталась. При любом списке файл должен начинаться с команды DELETE FROM goods;
        inserts: &inserts
          command: "sudo check-goods 2>&1 | sed -n 's/^inserts: //p' | grep . || echo unreadable"
          label: {en: INSERT statements, ru: команд INSERT}
          advice:
            en: One INSERT has to add all the goods, with commas between them. loop.last tells which good needs no comma.
            ru: Все товары должен добавлять один INSERT, через запятую. После какого товара запятая не нужна, подскажет loop.last.
        lines: &lines
          command: "sudo check-goods 2>&1 | sed -n 's/^lines: //p' | grep . || echo unreadable"
          label: {en: lines of the goods, ru: строки товаров}
          advice:
            en: There are other lines between the goods, perhaps empty or with only a comma. A minus, as in {%- if, removes the spaces and line breaks before a tag.
            ru: Между товарами есть другие строки, возможно, пустые или с одной запятой. Минус, как в {%- if, убирает пробелы и переводы строк перед тегом.
          if_found:
            joined:
              en: Several goods share a line. Ansible removes the line break after a tag such as {% endif %}, and {% endif +%} keeps it. A minus in a tag removes line breaks too.
              ru: Несколько товаров попали в одну строку. Перевод строки после тега вроде {% endif %} Ansible убирает, а {% endif +%} его сохраняет. Минус в теге тоже убирает переводы строк.
    expect:
      equals:
        all: {sql: valid, table: 'tea=3, coffee=5', inserts: 1, lines: valid}

  - id: other
    title: {en: Run it with another list, ru: Запускаем с другим списком}
    play:
      playbook: starter/site.yml
      args:
        - -e
        - '{"shop_goods": [{"name": "tea", "price": 3, "stock": 0}, {"name": "jam", "price": 4, "stock": 1}, {"name": "bun", "price": 1, "stock": 30}, {"name": "cocoa", "price": 6, "stock": 2}, {"name": "milk", "price": 2, "stock": 0}]}'

  - id: followed
    title: {en: The file follows another list, ru: Файл верен и при другом списке}
    probe:
      read:
        sql:
          command: *read-sql
          label: {en: SQL, ru: SQL}
          advice:
            en: In this list, the first entry is sold out, and the last entry is sold out too. An if inside the loop does not change which pass is loop.first or loop.last. An if in the for tag does.
            ru: В этом списке распроданы первый и последний товары. if внутри цикла не влияет на то, какой проход считается loop.first или loop.last. А if в самом теге for влияет.
          if_found: {absent: *absent}
        table: *table
        inserts: *inserts
        lines: *lines
    expect:
      equals:
        all: {sql: valid, table: 'jam=4, bun=1, cocoa=6', inserts: 1, lines: valid}

  - id: empty
    title: {en: Run it with an empty list, ru: Запускаем с пустым списком}
    play: {playbook: starter/site.yml, args: [-e, '{"shop_goods": []}']}

  - id: emptied
    title: {en: An empty list empties the table, ru: При пустом списке таблица очищается}
    probe:
      read:
        sql:
          command: *read-sql
          label: {en: SQL, ru: SQL}
          advice:
            en: The lab ran your playbook with an empty list. An INSERT needs at least one row, so print that line only if a good follows it.
            ru: Лаборатория запустила плейбук с пустым списком. Команде INSERT нужен хотя бы один товар, поэтому выводите эту строку, только если он есть.
          if_found: {absent: *absent}
        table: &no-rows
          command: *read-table
          label: {en: table, ru: таблица}
          advice:
            en: With no goods in stock, the file still has to be rendered, and may add no row.
            ru: Когда товаров в наличии нет, файл всё равно нужно собрать заново, и добавлять он ничего не должен.
          if_found: *old-row
    expect:
      equals:
        all: {sql: valid, table: none}

  - id: no-stock
    title: {en: Run it with all goods sold out, ru: 'Запускаем, когда всё распродано'}
    play: {playbook: starter/site.yml, args: [-e, '{"shop_goods": [{"name": "jam", "price": 4, "stock": 0}]}']}

  - id: sold-out
    title: {en: A sold-out list empties the table, ru: 'Если всё распродано, таблица очищается'}
    probe:
      read:
        sql:
          command: *read-sql
          label: {en: SQL, ru: SQL}
          advice:
            en: The list is not empty this time, but no good in it is in stock. Print the INSERT line only if a good follows it, for instance under loop.first.
            ru: На этот раз список не пуст, но ни одного товара нет в наличии. Выводите строку INSERT, только если за ней будет товар, например по условию loop.first.
          if_found: {absent: *absent}
        table: *no-rows
    expect:
      equals:
        all: {sql: valid, table: none}
