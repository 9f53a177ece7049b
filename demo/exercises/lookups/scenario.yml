format: 1
order: 126
title: {en: Read a file and generate a password, ru: Прочитать файл и создать пароль}
exercise:
  task:
    en: |
      The shop needs its number, which is in a file on your machine, and a database password, which
      nobody has made up yet. In `site.yml`, write `/etc/shop.env`, with the mode `0600`. The two
      paths are in `group_vars/web.yml`, and the lab tries its own.

      1. One line is `SHOP_ID=` and the text of the file `shop_id_file`.
      2. Another is `DB_PASSWORD=` and a random password of 24 characters. Neither value stands in
         quotes.
      3. A second run keeps that password.
      4. Your machine keeps it too, in the file `shop_password_file`.
      5. With other paths, the node gets the other number and a new password.

      ## Lookups

      A module works on the node. A lookup works on the controller, the machine where Ansible runs,
      and brings a value from there into `{{ }}`. It takes the name of a plugin, then what to look
      up, then any options:

      ```jinja
      guest={{ lookup('ansible.builtin.env', 'USER', default='nobody') }}
      ```

      Inside `{{ }}`, a variable needs neither quotes nor more braces. The plugin `file` returns the
      text of a file. The plugin `password` does too, but if the file is missing, it first writes a
      random password there.

      Try it with `c`. Run the playbook twice, then delete the stored password, and see the third
      run report a change:

      ```sh
      ansible-playbook site.yml
      ansible-playbook site.yml
      rm .ansible/db-password
      ansible-playbook site.yml
      ```

      That file is plain text, so `.gitignore` keeps it out of git. Grading does not use it: the lab
      points `shop_password_file` at a temporary folder.

      Read more: `ansible-doc -t lookup password`, and likewise `file`.
    ru: |
      Магазину нужны его номер, записанный в файле на вашей машине, и пароль от базы данных, который
      ещё никто не придумал. Допишите `site.yml`, чтобы он создавал `/etc/shop.env` с правами `0600`.
      Оба пути заданы в `group_vars/web.yml`; лаборатория подставит и свои.

      1. В одной строке — `SHOP_ID=` и текст файла `shop_id_file`.
      2. В другой — `DB_PASSWORD=` и случайный пароль из 24 символов. Оба значения пишутся без
         кавычек.
      3. После второго запуска пароль остаётся прежним.
      4. Он хранится и на вашей машине, в файле `shop_password_file`.
      5. При других путях узел получает другой номер и новый пароль.

      ## Функция lookup

      Модуль работает на узле. А `lookup` работает на управляющей машине, где запущен Ansible, и
      приносит оттуда значение в `{{ }}`. Ей передают имя плагина, затем то, что нужно найти, затем
      параметры:

      ```jinja
      guest={{ lookup('ansible.builtin.env', 'USER', default='nobody') }}
      ```

      Внутри `{{ }}` переменной не нужны ни кавычки, ни ещё одни скобки. Плагин `file` возвращает
      текст файла. Плагин `password` делает то же, но если файла нет, сначала записывает в него
      случайный пароль.

      Попробуйте, нажав `c`. Запустите плейбук дважды, затем удалите сохранённый пароль, и третий
      запуск сообщит об изменении:

      ```sh
      ansible-playbook site.yml
      ansible-playbook site.yml
      rm .ansible/db-password
      ansible-playbook site.yml
      ```

      Пароль лежит в этом файле открытым текстом, поэтому `.gitignore` не пускает его в git. При
      проверке файл не используется: лаборатория направляет `shop_password_file` во временный
      каталог.

      Подробнее: `ansible-doc -t lookup password`, а также `file`.
  why:
    en: >-
      A lookup runs anew at each use. The password stays only because the plugin reads it back from
      its file. With `/dev/null` for a path, each run would change it, and lock the shop out of its
      database. A `seed` keeps it steady too, but whoever knows the seed can work it out. The file
      is on the controller, so a rebuilt node gets the same password, and a colleague without that
      file would make a new one. A team shares its secrets in a vault, which comes later.
    ru: >-
      `lookup` выполняется заново при каждом обращении. Пароль не меняется лишь потому, что плагин
      читает его из своего файла. С путём `/dev/null` каждый запуск менял бы пароль, и магазин терял
      бы доступ к базе. С `seed` пароль тоже постоянен, но его вычислит любой, кто знает `seed`.
      Файл лежит на управляющей машине: переустановленный узел получит тот же пароль, а вот коллега
      без этого файла создаст новый. Общие секреты команды хранят в vault, о нём речь впереди.
  hints:
    - en: 'One task is enough: copy, with both lines under content: |, and a lookup in each line.'
      ru: 'Хватит одной задачи: copy, у которого под content: | стоят обе строки, и в каждой свой lookup.'
    - en: "The first line is SHOP_ID={{ lookup('ansible.builtin.file', shop_id_file) }}. For the second, look for length in ansible-doc -t lookup password."
      ru: "Первая строка такая: SHOP_ID={{ lookup('ansible.builtin.file', shop_id_file) }}. Для второй найдите length в ansible-doc -t lookup password."
    - en: "The password is {{ lookup('ansible.builtin.password', shop_password_file, length=24) }}"
      ru: "Пароль даёт выражение {{ lookup('ansible.builtin.password', shop_password_file, length=24) }}"
  wording:
    - {en: The shop has its number and its password, ru: У магазина есть номер и пароль}
    - {en: The number and the password are written, ru: Номер и пароль записаны}
    - {en: Otherwise a run with --diff could show the password., ru: Иначе запуск с --diff мог бы показать пароль.}
    - en: Write your tasks here, indented as this line is.
      ru: Пишите задачи здесь, с таким же отступом, как у этой строки.

# Every play keeps its password in $LAB_WORK, so grading neither reads nor writes one in the
# student's folder. No step prints the node's file, and none takes a snapshot, whose diff would.
steps:
  - id: fresh
    title: {en: Start a blank node, ru: Поднимаем чистый узел}
    fresh: {nodes: 1}

  - id: apply
    title: {en: The playbook succeeds, ru: Плейбук выполняется без ошибок}
    play: &first
      playbook: starter/site.yml
      args: [-e, '{"shop_password_file": "{{ lookup(\"env\", \"LAB_WORK\") }}/first"}']
    expect:
      claims: [runs]

  - id: state
    title: {en: The file has the number and a password, ru: В файле есть номер и пароль}
    probe:
      read:
        file:
          file: /etc/shop.env
          get: is_file
          label: {en: /etc/shop.env, ru: /etc/shop.env}
          advice:
            en: The node needs the file /etc/shop.env. copy with content writes one, and so does template.
            ru: На узле нужен файл /etc/shop.env. Его запишет copy с параметром content или template.
        number:
          command: &number |
            sudo sed -n 's/^SHOP_ID=//p' /etc/shop.env 2> /dev/null |
              sed -E -e '/^(CS-2041-77|BS-9350-12|files\/shop-id\.txt|shop_id_file)$/!s/.*/***/' |
              paste -sd ' ' | grep . || echo absent
          label: {en: SHOP_ID, ru: SHOP_ID}
          advice:
            en: The file needs one line with SHOP_ID= and the text of shop_id_file, and no quotes, spaces or anything else. The lab hides any other value, since it might hold the password.
            ru: 'В файле нужна одна строка: SHOP_ID= и текст файла shop_id_file, без кавычек, пробелов и чего-либо ещё. Любое другое значение лаборатория скрывает: в нём может оказаться пароль.'
          if_found:
            files/shop-id.txt:
              en: That is the file's path, and the line needs its text. The lookup file reads it.
              ru: Это путь к файлу, а в строке нужен его текст. Его прочитает lookup с плагином file.
            absent:
              en: No line starts with SHOP_ID=. Check its spelling, and that no space stands before it or before the = sign.
              ru: Ни одна строка не начинается с SHOP_ID=. Проверьте написание и то, что ни в начале строки, ни перед знаком = нет пробела.
        length: &length
          command: |
            sudo sed -n 's/^DB_PASSWORD=//p' /etc/shop.env 2> /dev/null | awk '{ print length }' |
              paste -sd ' ' | grep . || echo absent
          label: {en: length of the password, ru: длина пароля}
          advice:
            en: The file needs one line with DB_PASSWORD= and 24 characters, with no quotes or spaces around them.
            ru: 'В файле нужна одна строка: DB_PASSWORD= и 24 символа, без кавычек и пробелов вокруг.'
          if_found:
            '20':
              en: The lookup password makes 20 characters unless it gets length=24. It never changes a password that is stored already, so also check that its path is the variable shop_password_file.
              ru: Без length=24 плагин password создаёт пароль из 20 символов. Уже сохранённый пароль он не меняет, поэтому проверьте и то, что путём служит переменная shop_password_file.
        mode:
          file: /etc/shop.env
          get: mode
          label: {en: mode, ru: права}
          advice:
            en: 'The file holds a password, so only its owner may read it, which is mode: "0600".'
            ru: 'В файле лежит пароль, поэтому читать его может только владелец: нужно mode: "0600".'
    expect:
      equals:
        all: {file: 'yes', number: CS-2041-77, length: 24, mode: 600}

  - id: remember
    title: {en: Note the password's checksum, ru: Запоминаем контрольную сумму пароля}
    shell:
      all: sudo grep -s ^DB_PASSWORD= /etc/shop.env | sha256sum > ~/.first-password

  - id: again
    title: {en: Run it again, ru: Запускаем ещё раз}
    play: *first

  - id: kept
    title: {en: A second run keeps the password, ru: После второго запуска пароль прежний}
    probe:
      read:
        same:
          command: &same |
            line=$(sudo grep -s ^DB_PASSWORD= /etc/shop.env)
            if [ -z "$line" ]; then echo absent
            elif printf '%s\n' "$line" | sha256sum | cmp -s - ~/.first-password; then echo yes
            else echo no; fi
          label: {en: the password is the same, ru: пароль прежний}
    expect:
      equals:
        all: {same: 'yes'}
    advice:
      en: The password did not last through the second run. The lookup password keeps one only if it has a file for it, and /dev/null keeps nothing. Give it shop_password_file.
      ru: Пароль не пережил второй запуск. Плагин password сохраняет его, только если ему дали файл, а /dev/null ничего не хранит. Передайте ему shop_password_file.

  - id: stored
    title: {en: The controller keeps the same password, ru: Тот же пароль хранится на управляющей машине}
    local:
      run: |
        on_node=$(ssh -F "$LAB_SSH_CONFIG" node1 "sudo sed -n 's/^DB_PASSWORD=//p' /etc/shop.env" 2> /dev/null)
        if [ ! -s "$LAB_WORK/first" ]; then echo absent
        elif [ "$(cat "$LAB_WORK/first")" = "$on_node" ]; then echo yes
        else echo no; fi
    expect:
      equals:
        run: {output: 'yes'}
    advice:
      en: The lab gave shop_password_file a path of its own, and did not find the node's password there. Perhaps the password or the path is typed in. The lookup needs that variable, with no quotes around its name.
      ru: Лаборатория задала в shop_password_file свой путь и не нашла там пароля с узла. Возможно, пароль или путь вписан вручную. В lookup нужно передать эту переменную, без кавычек вокруг имени.

  - id: other-number
    title: {en: Write another number to a file, ru: Записываем в файл другой номер}
    local: {run: echo BS-9350-12 > "$LAB_WORK/number"}

  - id: other
    title: {en: Run it with other paths, ru: Запускаем с другими путями}
    play:
      playbook: starter/site.yml
      args:
        - -e
        - '{"shop_id_file": "{{ lookup(\"env\", \"LAB_WORK\") }}/number", "shop_password_file": "{{ lookup(\"env\", \"LAB_WORK\") }}/second"}'

  - id: followed
    title:
      en: Other paths give the other number and a new password
      ru: При других путях номер другой, а пароль новый
    probe:
      read:
        number:
          command: *number
          label: {en: SHOP_ID, ru: SHOP_ID}
          advice:
            en: The lab pointed shop_id_file at another file. The number or its path may be typed in, or /etc/shop.env is written only once.
            ru: Лаборатория указала в shop_id_file другой файл. Возможно, номер или путь к нему вписан вручную, или /etc/shop.env пишется только один раз.
          if_found:
            '* BS-9350-12':
              en: The old line has stayed beside the new one. Without a regexp that finds it, lineinfile only adds a line.
              ru: Старая строка осталась рядом с новой. Без regexp, который её находит, lineinfile только добавляет строку.
        length: *length
        same:
          command: *same
          label: {en: the password is the same, ru: пароль прежний}
          advice:
            en: shop_password_file named a new file, and the node still has the old password. A seed gives the same password every time, and so does a line that is written only once.
            ru: В shop_password_file был указан новый файл, а пароль на узле прежний. Так бывает, если задан seed, с которым пароль всегда один и тот же, или если строка пишется только один раз.
    expect:
      equals:
        all: {number: BS-9350-12, length: 24, same: 'no'}
