%% `make test-example'.
-module(game_tests).

-include_lib("eunit/include/eunit.hrl").


game_test_() ->
    Cases = [fun patrols_go_round_their_posts/0,
             fun an_archer_shoots_over_water_that_stops_a_brute/0,
             fun a_brute_chases_and_strikes/0,
             fun doors_stop_a_player/0,
             fun dungeons_are_separate_and_end_when_empty/0,
             fun a_scene_outlives_the_pool/0,
             fun the_load_finds_paths/0],
    {setup,
     fun() -> {ok, _} = application:ensure_all_started(game) end,
     fun(_) -> application:stop(game) end,
     [ {timeout, 60, {spawn, Case}} || Case <- Cases ]}.


patrols_go_round_their_posts() ->
    Grid = grid([lists:duplicate(21, $.)]),
    ok = lib_path:load_map(lane, {grid, Grid}, #{owner => self()}),
    Tick = fun(_, Monster) ->
                   Moved = game_monster:tick(Monster, #{map_id => lane, grid => Grid, players => []}),
                   {element(1, game_monster:look(Moved)), Moved}
           end,
    {Cells, _} = lists:mapfoldl(Tick, game_monster:new({brute, [{0, 0}, {20, 0}]}), lists:seq(1, 50)),
    ?assert(lists:member({0, 0}, lists:dropwhile(fun(Cell) -> Cell =/= {20, 0} end, Cells))).


an_archer_shoots_over_water_that_stops_a_brute() ->
    Scene = scene([".WW........."], #{}, [{archer, [{11, 0}]}, {brute, [{3, 0}]}]),
    [ ?assertEqual({hit, archer}, event(Scene)) || _ <- lists:seq(1, 3) ],
    ?assertMatch(#{monsters := [{{7, 0}, archer, attack}, {{3, 0}, brute, patrol}]}, game_scene:look(Scene)).


a_brute_chases_and_strikes() ->
    Scene = scene(["......"], #{}, [{brute, [{5, 0}]}]),
    ?assertEqual({hit, brute}, event(Scene)),
    ?assertMatch(#{monsters := [{{1, 0}, brute, attack}]}, game_scene:look(Scene)).


doors_stop_a_player() ->
    Scene = scene(["..#.."], #{door => {2, 0}}, []),
    ?assertEqual({stopped, {1, 0}}, walk(Scene, {4, 0})),
    ok = game_scene:set_door(Scene, door, open),
    ?assertEqual({stopped, {2, 0}}, walk(Scene, {2, 0})),
    ?assertEqual({error, occupied}, game_scene:set_door(Scene, door, closed)),
    ?assertEqual({stopped, {4, 0}}, walk(Scene, {4, 0})),
    ok = game_scene:set_door(Scene, door, closed),
    ?assertEqual({stopped, {3, 0}}, walk(Scene, {0, 0})).


dungeons_are_separate_and_end_when_empty() ->
    [Ours, Theirs] = [game_dungeons:open(), game_dungeons:open()],
    ok = game_scene:set_door(Ours, vault, open),
    ?assertEqual([floor, wall], [ vault(game_scene:look(Scene)) || Scene <- [Ours, Theirs] ]),
    ok = game_scene:leave(Ours),
    Abandoned = test_support:in_process(fun game_dungeons:open/0),
    test_support:wait_until(fun() -> [Ours, Theirs, Abandoned] -- lib_path:maps() =:= [Ours, Abandoned] end).


a_scene_outlives_the_pool() ->
    Scene = scene([".."], #{}, []),
    ok = supervisor:terminate_child(game_sup, game_paths),
    ?assertEqual({no_path, pool_down}, walk(Scene, {1, 0})),
    {ok, _} = supervisor:restart_child(game_sup, game_paths),
    ?assertEqual({stopped, {1, 0}}, walk(Scene, {1, 0})).


the_load_finds_paths() ->
    {lib_path, Beam, _} = code:get_object_code(lib_path),
    #{mean_cells := Cells} = game_load:trial(Beam, [game_load_world:new(1)], 1000, 1000),
    ?assert(Cells >= 10 andalso Cells =< 30).


%% With the caller in it, at {0, 0}.
scene(Rows, Doors, Monsters) ->
    Level = #{name => test, grid => grid(Rows), entrance => {0, 0}, doors => Doors, monsters => Monsters},
    {ok, Scene} = game_scene:start_instance(Level, self()),
    Scene.


grid(Rows) ->
    {ok, Grid} = lib_path_grid:new({rows, Rows}),
    Grid.


walk(Scene, Cell) ->
    ok = game_scene:walk_to(Scene, Cell),
    event(Scene).


event(Scene) -> receive {game, Scene, Event} -> Event end.


vault(#{grid := Grid, doors := #{vault := Cell}}) -> lib_path_grid:get(Grid, Cell).
