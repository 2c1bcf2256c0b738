%% The load's scene is that of a server which has only swapped its pathfinder. It has no crowd: each monster calls
%% `astar_search/5' once a second, and takes a step of that path every tick.
-module(game_load_scene).

-export([start_link/1, patrol/2]).

-define(TICK_MS,      100).
-define(PATROL_TICKS, 10).

-record(monster, {
          at :: lib_path:cell(),
          %% The one that it is heading for comes first.
          posts :: [lib_path:cell(), ...],
          steps = [] :: [lib_path:cell()],
          %% The ticks until its next search.
          wait :: non_neg_integer()
         }).


%% The map's id is the scene's pid.
start_link(World) ->
    Scene = spawn_link(fun() -> game_load_world:serve_as_map(World), await_monsters() end),
    ok = lib_path:load_map(Scene, {grid, game_load_world:grid(World)}, #{owner => Scene}),
    Scene.


%% Starts a monster on the first of each list of posts. Random waits spread the searches, and the scenes' ticks.
patrol(Scene, Patrols) ->
    New = fun([First | _] = Posts) -> #monster{at = First, posts = Posts, wait = rand:uniform(?PATROL_TICKS) - 1} end,
    Scene ! {monsters, rand:uniform(?TICK_MS), lists:map(New, Patrols)}.


await_monsters() -> receive {monsters, Wait, Monsters} -> run(erlang:monotonic_time(millisecond) + Wait, Monsters) end.


%% By the clock and not by an interval, so that lateness does not add up.
run(Due, Monsters) ->
    erlang:send_after(Due, self(), tick, [{abs, true}]),
    receive tick -> ok end,
    game_load_metrics:record(tick_lateness, (erlang:monotonic_time(microsecond) - Due * 1000) div 100),
    run(Due + ?TICK_MS, [ tick(Monster) || Monster <- Monsters ]).


tick(#monster{wait = 0} = Monster) ->
    tick(search(Monster#monster{wait = ?PATROL_TICKS}));
tick(#monster{wait = Wait, steps = [Next | Steps]} = Monster) ->
    Monster#monster{wait = Wait - 1, at = Next, steps = Steps};
tick(#monster{wait = Wait, steps = []} = Monster) ->
    Monster#monster{wait = Wait - 1}.


%% It turns for the next post when it would reach this one before it searches again.
search(#monster{at = {X, Z} = At, posts = [{PostX, PostZ} = Post | Others]} = Monster) ->
    Posts = case max(abs(PostX - X), abs(PostZ - Z)) < ?PATROL_TICKS of
                true -> Others ++ [Post];
                false -> [Post | Others]
            end,
    [{ToX, ToZ} | _] = Posts,
    case lib_path:astar_search(self(), X, Z, ToX, ToZ) of
        {[At | Steps] = Cells, _Cost} ->
            game_load_metrics:record(patrol_cells, length(Cells)),
            Monster#monster{posts = Posts, steps = Steps};
        [] ->
            game_load_metrics:record(patrol_cells, 0),
            Monster#monster{posts = tl(Posts) ++ [hd(Posts)], steps = []}
    end.
