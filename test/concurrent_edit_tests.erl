%% Edits beside searches, and beside each other.
-module(concurrent_edit_tests).

-include_lib("eunit/include/eunit.hrl").

-define(SIDE, 256).


%% Two walls each have one door, and an edit moves both. Half of an edit would give another cost, or no path. The
%% cheap cell weakens the estimate, so that the search is long enough to pause.
a_search_sees_all_of_an_edit_or_none_test_() ->
    {timeout, 60, {spawn, fun all_or_none/0}}.


all_or_none() ->
    Grid = open(),
    Walls = [ {{rect, {X, 0}, {X, ?SIDE - 1}}, wall} || X <- [70, 200] ],
    States = [ Walls ++ [{{70, Z}, floor}, {{200, Z + 9}, floor}, {{0, 99}, {cost, 0.1}}] || Z <- [5, 220] ],
    Cost = fun(Of) -> element(3, lib_path_search:path(Of, {0, 0}, {?SIDE - 1, 0})) end,
    Costs = [ begin ok = lib_path_grid:set(Grid, State), Cost(Grid) end || State <- States ],
    Editor = spawn_link(fun Edit() -> [ ok = lib_path_grid:set(Grid, State) || State <- States ], Edit() end),
    Watch = fun() -> watch(fun() -> [Cost(Grid), Cost(lib_path_grid:copy(Grid))] end, Costs, Costs, 15) end,
    try in_parallel([Watch, Watch]) after unlink(Editor), exit(Editor, kill) end.


%% Goes on until it has seen every state, which shows that the edits did run meanwhile.
watch(_Look, _Allowed, [], Rounds) when Rounds =< 0 ->
    ok;
watch(Look, Allowed, Unseen, Rounds) ->
    Seen = Look(),
    ?assertEqual([], [ Cost || Cost <- Seen, not lists:member(Cost, Allowed) ]),
    watch(Look, Allowed, Unseen -- Seen, Rounds - 1).


edits_from_many_processes_are_all_kept_test_() ->
    {timeout, 60, fun all_kept/0}.


%% Each process builds a wall a cell at a time, and one makes edits that are long enough to pause.
all_kept() ->
    Grid = open(),
    Columns = lists:seq(8, 128, 8),
    Build = fun(X) -> [ ok = lib_path_grid:set(Grid, [{{X, Z}, wall}]) || Z <- lists:seq(0, ?SIDE - 1) ] end,
    East = world:area({rect, {200, 0}, {?SIDE - 1, ?SIDE - 1}}),
    Pave = fun() -> [ ok = lib_path_grid:set(Grid, [ {Cell, {cost, N}} || Cell <- East ]) || N <- lists:seq(2, 9) ] end,
    in_parallel([Pave | [ fun() -> Build(X) end || X <- Columns ]]),
    ?assertEqual(#{walkable => ?SIDE * (?SIDE - length(Columns)), regions => length(Columns) + 1},
                 maps:with([walkable, regions], lib_path_grid:info(Grid))),
    ?assertEqual([{cost, 9}], lists:usort([ lib_path_grid:get(Grid, Cell) || Cell <- East ])).


a_killed_editor_leaves_the_grid_whole_and_free_test_() ->
    {timeout, 60, {spawn, fun killed_editor/0}}.


killed_editor() ->
    Grid = open(),
    Editor = start_long_edit(Grid),
    exit(Editor, kill),
    ?assertEqual(ok, lib_path_grid:set(Grid, [{{0, 0}, pit}])),
    ?assertMatch(#{walkable := Cells} when Cells =:= ?SIDE * ?SIDE - 1; Cells =:= 0, lib_path_grid:info(Grid)).


%% Returns once the edit is under way, or on a very busy machine, over.
start_long_edit(Grid) ->
    Changes = lists:duplicate(100000, {{rect, {0, 0}, {?SIDE - 1, ?SIDE - 1}}, wall}),
    Editor = spawn(fun() -> lib_path_grid:set(Grid, Changes) end),
    Begun = [{current_function, {lib_path_nif, resume, 3}}, undefined],
    test_support:wait_until(fun() -> lists:member(process_info(Editor, current_function), Begun) end),
    Editor.


open() -> test_map:grid(test_map:new(?SIDE, ?SIDE, fun(_, _) -> false end)).


in_parallel(Funs) ->
    Monitors = [ element(2, spawn_monitor(Fun)) || Fun <- Funs ],
    [ receive {'DOWN', Monitor, process, _, Reason} -> ?assertEqual(normal, Reason) end || Monitor <- Monitors ].
