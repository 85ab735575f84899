% A selection preserves a criterion when every object has the view that all coverings give it.
%
% Input   view(X, V)        V is in the view of X under the selection; a criterion's program defines this
%         reference(X, V)   the same under all coverings, as that program computes it
%         weight(X, W)      the view of X counts, for W equal objects
%         tolerance(T)      T objects may have a changed view: 0, unless the reducts are approximate
%
% select.lp gives the command.

#defined view/2.
#defined reference/2.
#defined weight/2.
#defined tolerance/1.

changed(X) :- view(X, V), not reference(X, V).
changed(X) :- reference(X, V), not view(X, V).

:- tolerance(T), #sum { W, X : changed(X), weight(X, W) } > T.
