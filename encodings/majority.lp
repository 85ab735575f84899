% An example of a criterion of one's own: multigranulation by majority vote. X is in the lower
% approximation of D when its neighbourhood lies within D under MORE THAN HALF of the selected coverings.
%
% This is not monotone: one more covering can overturn a vote, and another can restore it.
%
% Input   selected(C)
%         asked(X, D)       whether X is in the approximation of class D is to be preserved
%         within(C, X, D)   the neighbourhood of X under covering C lies within D
% Output  view(X, D)        X is in the approximation of D
%
%   satreduct reducts data/houses.csv --keep encodings/majority.lp

view(X, D) :- asked(X, D),
              #sum {  1, C : selected(C),     within(C, X, D) ;
                     -1, C : selected(C), not within(C, X, D) } > 0.
