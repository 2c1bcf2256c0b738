%% Compiles the code in docs/recipes.md, and runs each recipe.
-module(recipe_tests).

-include_lib("eunit/include/eunit.hrl").

-import(test_map, [grid/1, grid/2]).


recipes_test_() ->
    {ok, Page} = file:read_file(test_support:project_file("docs/recipes.md")),
    Tests = #{
              "Chase" => fun chase/1,
              "Shoot" => fun shoot/1,
              "Patrol" => fun patrol/1,
              "Flee" => fun flee/1,
              "Dash" => fun dash/1,
              "Validate a move in pixels" => fun validate_move/1,
              "Spawn" => fun spawn_cell/1,
              "A crowd that doesn't stack" => fun crowd/1,
              "A door that restores its terrain" => fun door/1,
              "An instance" => fun instance/1
             },
    Pattern = "^## (.*?)\n.*?^```erlang\n(.*?)^```",
    {match, Recipes} = re:run(Page, Pattern, [global, multiline, dotall, {capture, [1, 2], list}]),
    %% Each by itself, as it would be copied.
    Run = fun(Title, Code) -> (map_get(Title, Tests))(doc_code:load(["-module(recipe).\n", Code])) end,
    AllTested = ?_assertEqual(lists:sort(maps:keys(Tests)), lists:sort([ Title || [Title, _] <- Recipes ])),
    [AllTested | [ {Title, {timeout, 60, ?_test(Run(Title, Code))}} || [Title, Code] <- Recipes ]].


chase(Recipe) ->
    Hall = grid("............/............", #{diagonal => never}),
    ?assertEqual(attack, Recipe:chase(Hall, {0, 0}, {1, 1}, [{0, 0}])),
    ?assertEqual({walk, [{0, 1}, {1, 1}, {2, 1}]}, Recipe:chase(Hall, {0, 0}, {3, 0}, [{1, 0}])),
    ?assertEqual({walk, [ {X, 0} || X <- lists:seq(1, 8) ]}, Recipe:chase(Hall, {0, 0}, {11, 0}, [])),
    Guards = [{3, 0}, {3, 1}],
    ?assertEqual({walk, [{1, 0}, {2, 0}]}, Recipe:chase(Hall, {0, 0}, {4, 0}, Guards)),
    ?assertEqual(wait, Recipe:chase(Hall, {2, 0}, {4, 0}, Guards)).


shoot(Recipe) ->
    ?assertEqual(shoot, Recipe:shoot(grid(".~~."), {0, 0}, {3, 0}, 3)),
    ?assertEqual(give_up, Recipe:shoot(grid(".~~."), {0, 0}, {3, 0}, 2.5)),
    Pillar = grid(".#./...", #{diagonal => no_corner_cutting}),
    ?assertEqual({walk, [{0, 1}, {1, 1}, {2, 1}]}, Recipe:shoot(Pillar, {0, 0}, {2, 0}, 3)).


patrol(Recipe) ->
    test_map:seed(1),
    Grid = grid("..#............."),
    Ends = [ lists:last([{15, 0} | Recipe:patrol(Grid, {15, 0}, {3, 0})]) || _ <- lists:seq(1, 200) ],
    ?assertEqual([ {X, 0} || X <- lists:seq(3, 13) ], lists:usort(Ends)),
    ?assertEqual([], Recipe:patrol(Grid, {0, 0}, {3, 0})),
    ?assertEqual([], Recipe:patrol(Grid, {3, 0}, {2, 0})).


flee(Recipe) ->
    Danger = Recipe:danger(grid(lists:duplicate(40, $.)), [{2, 0}]),
    ?assertEqual([cornered, {step, {0, 0}}, {step, {4, 0}}, {step, {14, 0}}, safe, safe],
                 [ Recipe:flee(Danger, {X, 0}) || X <- [0, 1, 3, 13, 14, 39] ]).


dash(Recipe) ->
    Grid = grid("....~."),
    ?assertEqual({2, 0}, Recipe:dash(Grid, {0, 0}, {2, 0}, [{0, 0}])),
    ?assertEqual({3, 0}, Recipe:dash(Grid, {0, 0}, {5, 0}, [])),
    ?assertEqual({1, 0}, Recipe:dash(Grid, {0, 0}, {5, 0}, [{2, 0}])),
    ?assertEqual({4, 0}, Recipe:dash(Grid, {4, 0}, {5, 0}, [])).


validate_move(Recipe) ->
    Grid = grid(".#./..."),
    Around = [{10, 40}, {70, 40}, {70, 10}],
    ?assertEqual(ok, Recipe:validate_move(Grid, {10, 10}, Around, 120)),
    ?assertEqual({error, too_fast}, Recipe:validate_move(Grid, {10, 10}, Around, 119)),
    ?assertEqual(ok, Recipe:validate_move(Grid, {10, 10}, [{31, 10}], 120)),
    ?assertEqual({error, {blocked, {1, 0}}}, Recipe:validate_move(Grid, {10, 10}, [{32, 10}], 120)).


spawn_cell(Recipe) ->
    Grid = grid("..#...../..#....."),
    ?assertEqual({ok, {3, 0}}, Recipe:spawn_cell(Grid, {2, 0}, 1, [], {7, 0})),
    ?assertEqual({ok, {5, 0}}, Recipe:spawn_cell(Grid, {2, 0}, 2, [{4, 1}], {7, 0})),
    ?assertEqual(none, Recipe:spawn_cell(Grid, {2, 0}, 3, [], {7, 0})).


crowd(Recipe) ->
    Field = lib_path_field:new(grid("..#.../....../..#..."), [{5, 1}]),
    Walkers = maps:from_list(lists:zip(world:area({rect, {0, 0}, {1, 2}}), "abcdef")),
    Arrived = lists:foldl(fun(_, Crowd) -> Recipe:move_crowd(Field, Crowd) end, Walkers, lists:seq(1, 12)),
    ?assertEqual("abcdef", lists:sort(maps:values(Arrived))),
    ?assertEqual(lists:sort(world:area({rect, {4, 0}, {5, 2}})), lists:sort(maps:keys(Arrived))).


door(Recipe) ->
    Grid = grid(".5./..."),
    Door = [{1, 0}, {1, 1}],
    Undo = Recipe:close_door(Grid, Door),
    ?assertEqual({error, unreachable}, lib_path_search:path(Grid, {0, 0}, {2, 0})),
    Recipe:open_door(Grid, Undo),
    ?assertEqual([{cost, 5}, floor], [ lib_path_grid:get(Grid, Cell) || Cell <- Door ]).


instance(Recipe) ->
    ok = lib_path:load_map(crypt, {rows, ["..."]}),
    Run = fun() ->
                  ok = lib_path_grid:set(Recipe:start_instance(crypt, {crypt, 1}), [{{1, 0}, wall}]),
                  [ lib_path:astar_search(MapId, 0, 0, 2, 0) || MapId <- [crypt, {crypt, 1}] ]
          end,
    ?assertEqual([{[{0, 0}, {1, 0}, {2, 0}], 2.0}, []], test_support:in_process(Run)),
    test_support:wait_until(fun() -> lib_path:grid({crypt, 1}) =:= {error, not_loaded} end),
    ok = lib_path:unload_map(crypt).
