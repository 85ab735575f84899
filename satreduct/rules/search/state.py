"""The state of the search for rules, as compiled code sees it. Every field is one word."""

from satreduct.kernels.jit import helper
from satreduct.kernels.machine import Words, lowest, structure

NODE = 8  # words for a node's fields: a cache line, so that its vectors are aligned


class RuleSearch:
    """One search. `descend` sets the numbers, and `explore` the pointers."""

    words: int  # in a set of conditions
    span: int  # the same, rounded up to whole vectors
    reach: int  # words in a set of negatives, in whole vectors
    min_support: int
    max_size: int
    lenient: int  # whether the confidence may be below 1
    keeps: int  # whether rules are written to `found`, or only counted
    depth: int  # the size of the current premise, and -1 at the end
    top: int  # the place of its node in the stack
    trie_end: int
    work: int
    count: int
    written: int
    longest: int  # of the rules written
    cells: Words  # for each object, the conditions that it meets
    extents: Words  # for each condition, the negatives that meet it
    narrows: Words
    rivals: Words
    exceptions: Words
    chosen: Words
    scratch: Words  # a set of conditions, and then a word for each depth
    found: Words  # for each rule its support, its matches, and `max_size` conditions
    trie: Words


class RuleNode:
    """A premise on the stack.

    After these fields come two sets of conditions (candidates and branches), the set of its
    negatives, each condition's set of critical objects, the last condition's first, and the lists of its
    positives and negatives. A listed object is its place in `cells`.
    """

    words: int  # all of that
    parent: int
    opened: int  # whether it has picked its branches
    positives: int
    negatives: int


as_search, as_node = structure(RuleSearch), structure(RuleNode)


@helper
def has(conditions: Words, condition: int) -> int:
    return int(conditions[condition >> 6] >> (condition & 63) & 1)


@helper
def pop(conditions: Words, words: int) -> int:
    """Take the first condition out of a set; -1 if it is empty."""
    word = 0
    while word < words:
        members = conditions[word]
        if members:
            conditions[word] = members & (members - 1)
            return int(64 * word + lowest(members))
        word += 1
    return -1
