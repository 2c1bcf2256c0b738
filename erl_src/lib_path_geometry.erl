%% @doc Questions that need no search.
%%
%% A line touches every cell whose inside it crosses. Where it passes exactly through a corner, the grid's `diagonal'
%% rule decides, with `never' read as `no_corner_cutting'.
-module(lib_path_geometry).

-export([line_of_sight/3, raycast/3, raycast/4, check_move/2, check_move/3, nearest_walkable/3, nearest_walkable/4]).
-export([cells/2, visible/3]).

-export_type([point/0, blocked/0]).

-include("lib_path.hrl").

-type grid() :: lib_path_grid:grid().
-type cell() :: lib_path:cell().

-type point() :: {number(), number()}.
%% Cell X spans X.0 up to X + 1.0. An integer means the centre of that cell.

-type blocked() :: {blocked, LastFree :: cell() | none, Hit :: cell()}.
%% LastFree is `none' if the first point is in a blocked cell.


%% @doc Whether no wall or cover lies between two points, which is the same both ways. The two end cells don't count.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".W#."]}).
%% 2> [lib_path_geometry:line_of_sight(Grid, {0, 0}, {X, 0}) || X <- [2, 3]].
%% [true,false]
%% '''
-spec line_of_sight(grid(), point(), point()) -> boolean().
line_of_sight(Grid, {X, Z} = From, {ToX, ToZ} = To) ->
    ?NAMING([Grid, From, To], lib_path_job:finish(lib_path_nif:line_of_sight(Grid, X, Z, ToX, ToZ)));
line_of_sight(Grid, From, To) ->
    ?MISTAKE([Grid, From, To]).


%% @doc Walks a straight line, as a dash or a knockback does.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["..#."]}).
%% 2> lib_path_geometry:raycast(Grid, {0, 0}, {3.9, 0.2}).
%% {blocked,{1,0},{2,0}}
%% '''
-spec raycast(grid(), point(), point()) -> clear | blocked().
raycast(Grid, From, To) -> raycast(Grid, From, To, #{}).


%% @doc Like {@link raycast/3}, for a walker. The line and the cells in the answer are those of its position.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["....", "...#"]}).
%% 2> lib_path_geometry:raycast(Grid, {0, 0}, {2, 0}, #{size => 2}).
%% {blocked,{1,0},{2,0}}
%% '''
-spec raycast(grid(), point(), point(), lib_path:walker()) -> clear | blocked().
raycast(Grid, From, To, Walker) ->
    case ?NAMING([Grid, From, To, Walker], walk(Grid, [From, To], Walker)) of
        {ok, _Length} -> clear;
        Blocked -> Blocked
    end.


%% @doc Walks from point to point, as a client says that it did. The length ignores terrain costs.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#.", "..."]}).
%% 2> lib_path_geometry:check_move(Grid, [{0, 0}, {0, 1}, {2, 1}]).
%% {ok,3.0}
%% '''
-spec check_move(grid(), [point(), ...]) -> {ok, Length :: float()} | blocked().
check_move(Grid, Points) -> check_move(Grid, Points, #{}).


%% @doc Like {@link check_move/2}, for a walker.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["...."]}).
%% 2> lib_path_geometry:check_move(Grid, [{0, 0}, {3, 0}], #{avoid => [{0, 0}, {2, 0}]}).
%% {blocked,{1,0},{2,0}}
%% '''
-spec check_move(grid(), [point(), ...], lib_path:walker()) -> {ok, Length :: float()} | blocked().
check_move(Grid, Points, Walker) -> ?NAMING([Grid, Points, Walker], walk(Grid, Points, Walker)).


-spec walk(grid(), [point(), ...], lib_path:walker()) -> {ok, Length :: float()} | blocked().
walk(Grid, [_ | _] = Points, Walker) ->
    Packed = lib_path_pack:points(Points),
    lib_path_job:finish(lib_path_nif:check_move(Grid, Packed, lib_path_options:only_walker(Walker)));
walk(_, _, _) ->
    error(badarg).


%% @doc The nearest walkable cell, at most `Radius' away on each axis. Of equally near ones, that with the least Z, then
%% the least X.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["##.."]}).
%% 2> lib_path_geometry:nearest_walkable(Grid, {0, 0}, 3).
%% {ok,{2,0}}
%% '''
-spec nearest_walkable(grid(), cell(), Radius :: non_neg_integer()) -> {ok, cell()} | none.
nearest_walkable(Grid, Cell, Radius) -> nearest_walkable(Grid, Cell, Radius, #{}).


%% @doc Like {@link nearest_walkable/3}, for a walker. It has no start, so every cell to `avoid' is blocked.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["...."]}).
%% 2> lib_path_geometry:nearest_walkable(Grid, {0, 0}, 3, #{avoid => [{0, 0}, {1, 0}]}).
%% {ok,{2,0}}
%% '''
-spec nearest_walkable(grid(), cell(), Radius :: non_neg_integer(), lib_path:walker()) -> {ok, cell()} | none.
nearest_walkable(Grid, {_, _} = Cell, Radius, Walker) when ?IS_COUNT(Radius) ->
    ?NAMING([Grid, Cell, Radius, Walker],
            lib_path_job:finish(
              lib_path_nif:nearest_walkable(Grid, Cell, Radius, lib_path_options:only_walker(Walker))));
nearest_walkable(Grid, Cell, Radius, Walker) ->
    ?MISTAKE([Grid, Cell, Radius, Walker]).


%% @doc The cells of an area that are on the map, row by row. Blocked ones are among them.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#.", "..."]}).
%% 2> lib_path_geometry:cells(Grid, {circle, {0, 0}, 1}).
%% [{0,0},{1,0},{0,1}]
%% '''
-spec cells(grid(), lib_path:area()) -> [cell()].
cells(Grid, Area) ->
    ?NAMING([Grid, Area], lib_path_job:finish(lib_path_nif:area_cells(Grid, lib_path_pack:area(Area)))).


%% @doc The cells of an area that are seen from a point, row by row: a player's fog of war, or a guard's cone. One that
%% doesn't stop sight is seen just if {@link line_of_sight/3} holds. A wall or cover is seen if it touches such a cell,
%% at a side or a corner, even one outside the area. So a room shows all its walls, and a lone bush shows who is in it.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["..#.", "###."]}).
%% 2> lib_path_geometry:visible(Grid, {0, 0}, {circle, {0, 0}, 5}).
%% [{0,0},{1,0},{2,0},{0,1},{1,1},{2,1}]
%% '''
-spec visible(grid(), point(), lib_path:area()) -> [cell()].
visible(Grid, {X, Z} = From, Area) ->
    ?NAMING([Grid, From, Area], lib_path_job:finish(lib_path_nif:visible(Grid, X, Z, lib_path_pack:area(Area))));
visible(Grid, From, Area) ->
    ?MISTAKE([Grid, From, Area]).
