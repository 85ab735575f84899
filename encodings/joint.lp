% The joint neighbourhood of X: the intersection of its neighbourhoods under the selected coverings.
% The classical criteria and topology.lp include this file.
%
% Input   selected(C)
%         pair(X, Y)        the pairs of objects in question: all of them, or those found to matter
%         apart(C, X, Y)    Y is outside the neighbourhood of X under covering C
% Output  joined(X, Y)      Y is in the joint neighbourhood of X
%         parted(X, Y)      it is not

#defined pair/2.
#defined apart/3.

parted(X, Y) :- selected(C), apart(C, X, Y).
joined(X, Y) :- pair(X, Y), not parted(X, Y).
