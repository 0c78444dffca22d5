"""json-documents.py COUNT: writes `documents` for json-tokens, and in `expect` what Python's parser
makes of them. They are whole, cut and damaged ones. Offsets of errors are left out."""
import json
import random
import re
import sys

rng = random.Random(1)
PIECES = ['a', 'text ', 'a long run of plain characters', '\\"', '\\\\', '\\/', '\\b\\f\\n\\r\\t',
          '\\u0000', '\\u00e9', '\\u20AC', '\\ud83d\\ude00', '\\ud83d', '\\ude00', 'é', '😀', '\x7f',
          '{', '}', '[', ']', ',', ':']
WORDS = ['true', 'false', 'null', '0', '-0', '7', '-12', '0.5', '1e5', '1E+5', '-3.25e-2',
         '1695835542514261.125', '123456789012345678901234567890']


def space():
    return rng.choice(['', '', '', ' ', '\n  ', '\t', '\r\n'])


def string():
    return '"' + ''.join(rng.choices(PIECES, k=rng.randrange(4))) + '"'


def value(depth):
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return space() + (rng.choice(WORDS) if kind else string()) + space()
    count = rng.randrange(4)
    if kind == 2:
        return '[' + ','.join(value(depth - 1) for _ in range(count)) + space() + ']'
    members = (space() + string() + space() + ':' + value(depth - 1) for _ in range(count))
    return '{' + ','.join(members) + space() + '}'


class Word(str):
    pass


def refuse(word):
    raise ValueError(word)


def encode(text):
    return text.encode('utf-8', 'surrogatepass').hex()


def tokens(node):
    if isinstance(node, tuple):
        return '{ ' + ''.join(tokens(key) + tokens(item) for key, item in node) + '. '
    if isinstance(node, list):
        return '[ ' + ''.join(map(tokens, node)) + '. '
    if isinstance(node, str):
        return ('w' if isinstance(node, Word) else 's') + encode(node) + ' '
    return 'w' + encode(json.dumps(node)) + ' '


def parse(text):
    return json.loads(text, object_pairs_hook=tuple, parse_int=Word, parse_float=Word,
                      parse_constant=refuse)


def expected(text, failure):
    try:
        node = parse(text)
    except ValueError:
        return f'{failure}\t{failure}\tinvalid'
    compact = re.sub(r'("(?:\\.|[^"\\])*")|[ \t\r\n]', lambda match: match[1] or '', text)
    return f'{tokens(node)}\tr{encode(compact)} \tvalid'


def damage(text):
    """Whatever follows cannot mend it, so a failure is never a cut. Faults within a string are left
    to LOOSE."""
    while True:
        at = rng.randrange(len(text))
        wrong = rng.choice(['', *'"\\{}[],:0-.eu \n\x01x'])
        damaged = text[:at] + wrong + text[at + rng.randrange(2):]
        try:
            parse(damaged)
            return damaged
        except json.JSONDecodeError as error:
            if not error.msg.startswith(('Invalid', 'Unterminated')):
                return damaged + '\x01'


# What is no JSON, but is read: each text, and the value that it stands for.
LOOSE = [('"a\x01\tb\n"', 'a\x01\tb\n'), (r'"app\model\new\table.py"', r'app\model\new\table.py'),
         (r'"\\host\users\u12"', r'\\host\users\u12'), (r'"C:\src\"', 'C:\\src\\'),
         (r'"\d \"x\" y"', r'\d "x" y'),
         *((word, Word(word)) for word in 'NaN Infinity -Infinity nan -nan inf -inf +Inf N/A'.split())]


with open('documents', 'w') as documents, open('expect', 'w') as expect:
    for number in range(int(sys.argv[1])):
        whole = value(rng.choice([0, 2, 3, 4]))
        if number % 10 == 0:
            whole = '[' * 12 + whole + ']' * 12
        cases = [(whole, ''), (whole[:rng.randrange(len(whole))], 'cut'), (damage(whole), 'bad')]
        for text, failure in cases:
            print(encode(text), file=documents)
            print(expected(text, failure), file=expect)
    for text, meaning in LOOSE:
        whole, node = f'[{text}, {{"k": {text}}}]', [meaning, (('k', meaning),)]
        mended = json.dumps([meaning, {'k': meaning}], separators=',:')
        print(encode(whole), file=documents)
        print(f'{tokens(node)}\tr{encode(mended)} \tinvalid', file=expect)
        for length in range(len(whole)):
            print(encode(whole[:length]), file=documents)
            print('cut\tcut\tinvalid', file=expect)
