%% @doc Grids: making, reading, editing, copying and preparing them.
%%
%% A grid is a shared, mutable handle, like `atomics'. Any number of processes may use one at once, and it is freed with
%% its last reference.
-module(lib_path_grid).

-export([new/1, new/2, info/1, get/2, set/2, copy/1, prepare/1, snapshot/1, draw/2]).

-export_type([grid/0, source/0, options/0, legend/0, diagonal/0, info/0, area/0, change/0]).

-include("lib_path.hrl").

-type grid() :: reference().

-type source() :: {module, module()} |
                  {function, Width :: pos_integer(), Height :: pos_integer(), fun((integer(), integer()) -> term())} |
                  {cells, Width :: pos_integer(), Height :: pos_integer(), binary()} |
                  {rows, [binary() | string()]} |
                  {text, binary() | string()} |
                  {snapshot, binary()} |
                  {file, file:name_all()}.
%% A module or a function is read once, in the calling process. `cells' is a byte a cell, row by row. `rows' are the
%% lines of a mask; `text' is a mask or a Moving AI map; a `file' is either of those or a snapshot.

-type options() :: #{origin => lib_path:cell(), legend => legend(), diagonal => diagonal(), diagonal_cost => number()}.
%% `origin' is the first cell. `diagonal_cost' is from 1 to 2, and 1.414 by default.

-type legend() :: #{Value :: term() | default => lib_path:terrain()}.
%% For a value that is not here, with no `default': 1 is a wall and any other integer is floor; "#", "@", "O" and "T"
%% are walls, "W" is a pit, and ".", "G" and "S" are floor.

-type diagonal() :: always | no_squeezing | no_corner_cutting | never.
%% A diagonal step needs none, one or both of the two cells beside it to be open, or is not allowed.

-type info() :: #{
                  width := pos_integer(),
                  height := pos_integer(),
                  origin := lib_path:cell(),
                  diagonal := diagonal(),
                  diagonal_cost := number(),
                  walkable := non_neg_integer(),
                  regions := non_neg_integer(),
                  prepared := boolean(),
                  index := hub_labels | landmarks | none,
                  bytes := pos_integer(),
                  searches := non_neg_integer(),
                  work := non_neg_integer()
                 }.

-type area() :: lib_path:cell() | {rect, lib_path:cell(), lib_path:cell()}.
%% A rectangle is given by any two opposite corners, which it includes.

-type change() :: {area(), lib_path:terrain()}.


%% @doc Makes a grid that moves as the original does.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["..#", "..."]}).
%% 2> lib_path_grid:get(Grid, {2, 0}).
%% wall
%% '''
-spec new(source()) -> {ok, grid()} | {error, lib_path:reason()}.
new(Source) -> new(Source, #{}).


%% @doc Makes a grid.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["~.#"]}, #{legend => #{"~" => {cost, 3}}, origin => {-1, 5}}).
%% 2> lib_path_grid:get(Grid, {-1, 5}).
%% {cost,3}
%% '''
-spec new(source(), options()) -> {ok, grid()} | {error, lib_path:reason()}.
new(Source, Options) -> ?NAMING([Source, Options], lib_path_source:load(Source, Options)).


%% @doc The grid's size and settings, and its use since it was made. `bytes' includes its index and what it shares
%% with copies, and `work' is in the units of a search's `budget'.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#.", ".#."]}).
%% 2> maps:with([width, height, walkable, regions], lib_path_grid:info(Grid)).
%% #{height => 2,regions => 2,walkable => 4,width => 3}
%% '''
-spec info(grid()) -> info().
info(Grid) -> ?NAMING([Grid], lib_path_nif:grid_info(Grid)).


%% @doc A cell's terrain. A whole cost reads as an integer, and a cost of 1 as `floor'.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#W"]}).
%% 2> [lib_path_grid:get(Grid, {X, 0}) || X <- [0, 1, 2, 3]].
%% [floor,wall,pit,outside]
%% '''
-spec get(grid(), lib_path:cell()) -> lib_path:terrain() | outside.
get(Grid, {X, Z} = Cell) -> ?NAMING([Grid, Cell], lib_path_nif:grid_get(Grid, X, Z));
get(Grid, Cell) -> ?MISTAKE([Grid, Cell]).


%% @doc Makes all of the changes, in order, or none. A search sees the grid wholly before them or wholly after.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["...", "..."]}).
%% 2> lib_path_grid:set(Grid, [{{rect, {1, 0}, {1, 1}}, wall}, {{2, 0}, {cost, 2.5}}]).
%% ok
%% 3> lib_path_grid:set(Grid, [{{3, 0}, wall}]).
%% {error,{off_map,{3,0}}}
%% '''
-spec set(grid(), [change()]) -> ok | {error, too_many_costs | {off_map, area()}}.
set(Grid, Changes) -> ?NAMING([Grid, Changes], edit(Grid, Changes)).


-spec edit(grid(), [change()]) -> ok | {error, too_many_costs | {off_map, area()}}.
edit(Grid, Changes) ->
    Packed = lib_path_pack:changes(Changes),
    case lib_path_memory:allocating(fun() -> lib_path_nif:grid_set(Grid, Packed) end) of
        {error, {off_map, Place}} -> {error, {off_map, element(1, lists:nth(Place, Changes))}};
        Result -> Result
    end.


%% @doc A grid with the same cells, where edits to either don't show in the other. They share memory until then.
%% ```
%% 1> {ok, Template} = lib_path_grid:new({rows, ["..."]}).
%% 2> ok = lib_path_grid:set(lib_path_grid:copy(Template), [{{1, 0}, wall}]).
%% 3> lib_path_grid:get(Template, {1, 0}).
%% floor
%% '''
-spec copy(grid()) -> grid().
copy(Grid) -> ?NAMING([Grid], lib_path_nif:grid_copy(Grid)).


%% @doc Builds an index that makes searches faster, until the next edit. It may take seconds, on the dirty schedulers,
%% while searches and edits go on. Copies made afterwards share it. If an edit comes first, it starts again; after three
%% attempts it gives up. Raises `system_limit' if its working memory does not fit in `max_scratch_bytes'.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#.", "..."]}).
%% 2> lib_path_grid:prepare(Grid).
%% ok
%% 3> maps:with([prepared, index], lib_path_grid:info(Grid)).
%% #{index => hub_labels,prepared => true}
%% '''
-spec prepare(grid()) -> ok | {error, kept_changing}.
prepare(Grid) -> ?NAMING([Grid], lib_path_memory:allocating(fun() -> lib_path_nif:grid_prepare(Grid) end)).


%% @doc The grid's cells and options, to store or to send to another node.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, ["..#"]}).
%% 2> {ok, Again} = lib_path_grid:new({snapshot, lib_path_grid:snapshot(Grid)}).
%% 3> lib_path_grid:get(Again, {2, 0}).
%% wall
%% '''
-spec snapshot(grid()) -> binary().
snapshot(Grid) -> ?NAMING([Grid], lib_path_job:finish(lib_path_nif:grid_snapshot(Grid))).


%% @doc The map around a path, for `io:put_chars/1'; all of it for `[]'. The path runs from `S' through `*' to `G'. `#'
%% is a wall, `~' a pit and `.' floor. A cost is its nearest digit, `-' below 1, or `+' above 9.
%% ```
%% 1> {ok, Grid} = lib_path_grid:new({rows, [".#.", "..."]}).
%% 2> lib_path_grid:draw(Grid, [{0, 0}, {1, 1}, {2, 0}]).
%% <<"S#G\n.*.\n">>
%% '''
-spec draw(grid(), [lib_path:cell()]) -> unicode:chardata().
draw(Grid, Path) ->
    ?NAMING([Grid, Path], lib_path_job:finish(lib_path_nif:grid_draw(Grid, lib_path_pack:cells(Path)))).
