%% @private
%% Checks the callers' lists and packs them into binaries, which a NIF can read a piece at a time. See
%% native/nif/src/packed.rs. Anything malformed raises `badarg'.
-module(lib_path_pack).

-export([cells/1, points/1, changes/1, legend/1, terrain/1, amount/1]).

-include("lib_path.hrl").

-define(WORD,  64 / signed - native).
-define(FLOAT, 64 / float - native).
%% Far beyond any map, and exact as a float.
-define(FAR, (1 bsl 50)).


-spec cells([lib_path:cell()]) -> binary().
cells(Cells) -> cells(Cells, <<>>).


-spec cells([lib_path:cell()], binary()) -> binary().
cells([{X, Z} | Cells], Packed) when ?IS_CELL(X, Z) ->
    cells(Cells, <<Packed/binary, (near(X)):?WORD, (near(Z)):?WORD>>);
cells([], Packed) -> Packed;
cells(_, _) -> error(badarg).


-spec points([lib_path_geometry:point()]) -> binary().
points(Points) -> points(Points, <<>>).


-spec points([lib_path_geometry:point()], binary()) -> binary().
points([{X, Z} | Points], Packed) -> points(Points, <<Packed/binary, (coordinate(X)):?FLOAT, (coordinate(Z)):?FLOAT>>);
points([], Packed) -> Packed;
points(_, _) -> error(badarg).


-spec coordinate(number()) -> float().
coordinate(Cell) when is_integer(Cell) -> max(-(1 bsl 31), min(Cell, (1 bsl 31) - 1)) + 0.5;
coordinate(Place) when is_float(Place) -> Place;
coordinate(_) -> error(badarg).


-spec changes([lib_path_grid:change()]) -> binary().
changes(Changes) -> changes(Changes, <<>>).


-spec changes([lib_path_grid:change()], binary()) -> binary().
changes([{{rect, Corner, Opposite}, Terrain} | Changes], Packed) ->
    changes(Changes, <<(cells([Corner, Opposite], Packed))/binary, (terrain(Terrain)):?FLOAT>>);
changes([{Cell, Terrain} | Changes], Packed) ->
    changes([{{rect, Cell, Cell}, Terrain} | Changes], Packed);
changes([], Packed) ->
    Packed;
changes(_, _) ->
    error(badarg).


%% Only the entries that a byte or a mask can match.
-spec legend(lib_path_legend:legend()) -> binary().
legend(Legend) -> maps:fold(fun legend_entry/3, <<>>, Legend).


-spec legend_entry(term(), lib_path:terrain(), binary()) -> binary().
legend_entry(Integer, Terrain, Packed) when is_integer(Integer), Integer >= -(1 bsl 63), Integer < 1 bsl 63 ->
    <<Packed/binary, 0:?WORD, Integer:?WORD, (terrain(Terrain)):?FLOAT>>;
legend_entry(<<Character/utf8>>, Terrain, Packed) ->
    <<Packed/binary, 1:?WORD, Character:?WORD, (terrain(Terrain)):?FLOAT>>;
legend_entry(_, _, Packed) ->
    Packed.


-spec terrain(lib_path:terrain()) -> float().
terrain(floor) -> 1.0;
terrain({cost, Cost}) when is_number(Cost), Cost >= 0.01, Cost =< 1000 -> float(Cost);
terrain(wall) -> 0.0;
terrain(pit) -> -1.0;
terrain(_) -> error(badarg).


%% A cost or a range. An integer can be too large for a float.
-spec amount(number()) -> float().
amount(Amount) when is_number(Amount), Amount >= 0 -> float(near(Amount));
amount(_) -> error(badarg).


-spec near(number()) -> number().
near(Number) when Number > ?FAR -> ?FAR;
near(Number) when Number < -?FAR -> -?FAR;
near(Number) -> Number.
