%% What a scene asks of its map all day: chases, sight, doors, instances and fields.
-module(topic_scene).

-export([run/0, kept_kib/2]).
-export([table/2, short_queries/2, draw/2, time/3]).

-import(test_map, [between/2]).

-define(QUERIES, 1000).
-define(SIDE,    512).


run() ->
    Maps = bench_maps:game_set(),
    bench:heading("Chasing and sight"),
    table(Maps, fun chasing/1),
    bench:note("Each time is the mean of ~b seeded queries in the best round, under the default rules. A chase is "
               "`{within, 1, Target}` with `partial`; 20 cells within 5 of the target are avoided. Sight lines are "
               "clear, so all of their cells are read.",
               [?QUERIES]),
    bench:heading("Doors, copies and fields on 512×512"),
    table(square(Maps), fun editing/1),
    bench:note("A door's time includes a 10 to 30 cell query after each toggle. Memory is the growth of a new VM's "
               "resident set, per copy kept.",
               []).


%% `Figures(Map)' gives `[{Work, Target, Figure}]'.
table(Maps, Figures) ->
    Columns = [ test_support:in_process(fun() -> test_map:seed(1), Figures(Map) end) || Map <- Maps ],
    Row = fun({Work, Target, _}) ->
                  Row = [ element(3, lists:keyfind(Work, 1, Column)) || Column <- Columns ],
                  Mean = lists:sum(Row) / length(Row),
                  [Work | Row] ++ [Mean, Target, verdict(Mean, Target)]
          end,
    Header = ["Work" | [ Name || #{name := Name} <- Maps ]] ++ ["Mean", "Target", ""],
    bench:table(Header, lists:map(Row, hd(Columns))).


verdict(_Figure, "") -> "";
verdict(Figure, Target) when Figure =< Target -> met;
verdict(_Figure, _Target) -> missed.


chasing(Map) ->
    Grid = test_map:grid(Map),
    Queries = short_queries(Map, Grid),
    Crowded = [ {From, To, crowd(To, 20)} || {From, To} <- Queries ],
    Ringed = [ {From, To, ring(To) ++ crowd(To, 12)} || {From, To} <- Queries ],
    Sight = fun({From, To}) -> lib_path_geometry:line_of_sight(Grid, From, To) end,
    [{"An empty NIF call, µs", "", bench:time(fun(_) -> lib_path_nif:noop() end, Queries)},
     {"A 10 to 30 cell query, µs", 1.5, time(path(Grid), Queries, [ok])},
     {"A chase around 20 cells, µs", 10, time(chase(Grid), Crowded, [ok, partial])},
     {"A chase of a ringed target, µs", 50, time(chase(Grid), Ringed, [partial])},
     {"`line_of_sight` over 20 cells, µs", 0.2, time(Sight, draw(fun() -> sight_line(Map) end, Sight), [true])}].


path(Grid) -> fun({From, To}) -> lib_path_search:path(Grid, From, To) end.


chase(Grid) ->
    fun({From, To, Avoid}) -> lib_path_search:path(Grid, From, {within, 1, To}, #{avoid => Avoid, partial => true}) end.


short_queries(Map, Grid) ->
    Path = path(Grid),
    IsShort = fun(Query) ->
                      case Path(Query) of
                          {ok, Cells, _} -> length(Cells) >= 10 andalso length(Cells) =< 30;
                          _ -> false
                      end
              end,
    draw(fun() -> From = test_map:random_floor(Map), {From, random_world:cell_near(From, 29)} end, IsShort).


crowd(Target, Count) -> [ random_world:cell_near(Target, 5) || _ <- lists:seq(1, Count) ].


ring({X, Z}) -> world:area({rect, {X - 1, Z - 1}, {X + 1, Z + 1}}) -- [{X, Z}].


sight_line(Map) ->
    {X, Z} = From = test_map:random_floor(Map),
    {Along, Across} = {test_map:pick([-20, 20]), between(-20, 20)},
    {From, test_map:pick([{X + Along, Z + Across}, {X + Across, Z + Along}])}.


draw(Draw, IsWanted) -> [ draw_one(Draw, IsWanted) || _ <- lists:seq(1, ?QUERIES) ].


draw_one(Draw, IsWanted) ->
    Drawn = Draw(),
    case IsWanted(Drawn) of
        true -> Drawn;
        false -> draw_one(Draw, IsWanted)
    end.


%% Raises unless every result is of one of the kinds.
time(Fun, Inputs, Kinds) ->
    #{best := Time, results := Results} = bench:measure(Fun, Inputs),
    [] = [ Result || Result <- Results, not lists:member(kind(Result), Kinds) ],
    Time.


kind(Result) when is_tuple(Result) -> element(1, Result);
kind(Result) -> Result.


%% The maps of that size; if there are none, each map scaled to it.
square(Maps) ->
    case [ Map || #{width := ?SIDE, height := ?SIDE} = Map <- Maps ] of
        [] -> lists:map(fun scaled/1, Maps);
        Square -> Square
    end.


scaled(#{name := Name, width := Width, height := Height} = Map) ->
    IsWall = fun(X, Z) -> test_map:value(Map#{origin := {0, 0}}, {X * Width div ?SIDE, Z * Height div ?SIDE}) =:= 1 end,
    (test_map:new(?SIDE, ?SIDE, IsWall))#{name => Name}.


editing(Map) ->
    Grid = test_map:grid(Map),
    Floor = [ test_map:random_floor(Map) || _ <- lists:seq(1, ?QUERIES) ],
    Centre = best_connected(Grid, Floor),
    Field = lib_path_field:new(Grid, [Centre]),
    Reached = [ Cell || Cell <- Floor, lib_path_search:connected(Grid, Centre, Cell) ],
    {Halves, Door} = halved(Grid, Floor),
    [{"A door and a query, µs", 25, doors(Map, lib_path_grid:copy(Grid), lists:sublist(Floor, ?QUERIES div 2))},
     {"The only door between two halves, µs", 25, doors(Map, Halves, lists:duplicate(?QUERIES div 2, Door))},
     {"`copy/1`, µs", 2, bench:time(fun(_) -> lib_path_grid:copy(Grid) end, Floor)},
     {"A copy, KiB", 1, copy_kib(Grid, [])},
     {"A copy after one edit, KiB", 32, copy_kib(Grid, [{Centre, wall}])},
     {"Building a field, ms", 10, bench:time(fun(Cell) -> lib_path_field:new(Grid, [Cell]) end, [Centre]) / 1000},
     {"`next/2`, µs", 0.1, time(fun(Cell) -> lib_path_field:next(Field, Cell) end, Reached, [ok, arrived])}].


best_connected(Grid, Cells) ->
    element(2, lists:max([ {joined(Grid, Cell, Cells), Cell} || Cell <- lists:sublist(Cells, 20) ])).


joined(Grid, Cell, Others) -> length([ Other || Other <- Others, lib_path_search:connected(Grid, Cell, Other) ]).


%% A copy with a wall down the middle, and the door in it that joins the most on its lesser side.
halved(Grid, Floor) ->
    #{origin := {MinX, MinZ}} = lib_path_grid:info(Grid),
    {X, MaxZ} = {MinX + ?SIDE div 2, MinZ + ?SIDE - 1},
    Halves = lib_path_grid:copy(Grid),
    ok = lib_path_grid:set(Halves, [{{rect, {X, MinZ}, {X, MaxZ}}, wall}]),
    Joins = fun(Z) -> min(joined(Halves, {X - 1, Z}, Floor), joined(Halves, {X + 1, Z}, Floor)) end,
    {Joined, Door} = lists:max([ {Joins(Z), {X, Z}} || Z <- lists:seq(MinZ, MaxZ) ]),
    true = Joined > 0,
    ok = lib_path_grid:set(Halves, [{Door, floor}]),
    {Halves, Door}.


%% Shuts each door, and opens it again.
doors(Map, Grid, Doors) ->
    Toggles = [ [{Door, Terrain}] || Door <- Doors, Terrain <- [wall, floor] ],
    Path = path(Grid),
    Toggle = fun({Changes, Query}) -> ok = lib_path_grid:set(Grid, Changes), Path(Query) end,
    bench:time(Toggle, lists:zip(Toggles, short_queries(Map, Grid))).


%% In a new VM, because this one would fill memory that it has freed.
copy_kib(Grid, Changes) ->
    Measure = fun(Dir) ->
                      File = filename:join(Dir, "map.lpg"),
                      ok = file:write_file(File, lib_path_grid:snapshot(Grid)),
                      Call = io_lib:format("~s:kept_kib(~w, ~w)", [?MODULE, File, Changes]),
                      test_support:erl(["-pa", filename:dirname(code:which(?MODULE))], lists:flatten(Call))
              end,
    test_support:with_tmp_dir(Measure).


kept_kib(File, Changes) ->
    {ok, Grid} = lib_path_grid:new({file, File}),
    Edited = fun(_) -> Copy = lib_path_grid:copy(Grid), ok = lib_path_grid:set(Copy, Changes), Copy end,
    %% The first batch fills what starting up has freed.
    [{First, Before}, {Second, After}] = [ batch(Edited) || _ <- [1, 2] ],
    (After - Before) / min(length(First), length(Second)).


batch(Edited) ->
    Copies = lists:map(Edited, lists:seq(1, 10000)),
    erlang:garbage_collect(),
    {Copies, list_to_integer(string:trim(os:cmd("ps -o rss= -p " ++ os:getpid())))}.
