%% One process for each scene. It owns the scene's map, doors, monsters and players, and moves them every tick.
%% The process that calls enter/1 is a player.
-module(game_scene).

-behaviour(gen_server).

-export([start_link/1, start_link/2, start_instance/2]).
-export([enter/1, leave/1, walk_to/2, set_door/3, add_monsters/2, look/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-export_type([view/0]).

-define(TICK_MS, 100).

-record(scene, {
          name :: atom(),
          lifetime :: permanent | until_empty,
          grid :: lib_path_grid:grid(),
          entrance :: lib_path:cell(),
          doors :: #{atom() => lib_path:cell()},
          monsters :: [game_monster:monster()],
          players = #{} :: #{pid() => game_player:player()}
         }).

-type scene() :: pid() | atom().

-type view() :: #{
                  name := atom(),
                  grid := lib_path_grid:grid(),
                  doors := #{atom() => lib_path:cell()},
                  monsters := [{lib_path:cell(), Kind :: atom(), Doing :: atom()}],
                  players := [{pid(), lib_path:cell()}]
                 }.


-spec start_link(game_level:level()) -> {ok, pid()}.
start_link(Level) -> gen_server:start_link(?MODULE, {Level, permanent, []}, []).


-spec start_link(atom(), game_level:level()) -> {ok, pid()}.
start_link(Name, Level) -> gen_server:start_link({local, Name}, ?MODULE, {Level, permanent, []}, []).


%% A scene that starts with a player in it, and ends when it has none.
-spec start_instance(game_level:level(), pid()) -> {ok, pid()}.
start_instance(Level, Player) -> gen_server:start_link(?MODULE, {Level, until_empty, [Player]}, []).


-spec enter(scene()) -> ok.
enter(Scene) -> gen_server:call(Scene, enter).


-spec leave(scene()) -> ok.
leave(Scene) -> gen_server:call(Scene, leave).


%% The player later receives `stopped' or `no_path': see game_player.
-spec walk_to(scene(), lib_path:cell()) -> ok | {error, not_here}.
walk_to(Scene, {X, Z}) when is_integer(X), is_integer(Z) -> gen_server:call(Scene, {walk_to, {X, Z}}).


-spec set_door(scene(), atom(), open | closed) -> ok | {error, no_such_door | occupied}.
set_door(Scene, Door, State) when State =:= open; State =:= closed -> gen_server:call(Scene, {set_door, Door, State}).


-spec add_monsters(scene(), [game_monster:spec()]) -> ok.
add_monsters(Scene, Specs) -> gen_server:cast(Scene, {add_monsters, lists:map(fun game_monster:new/1, Specs)}).


-spec look(scene()) -> view().
look(Scene) -> gen_server:call(Scene, look).


init({#{name := Name, grid := Template, entrance := Entrance, doors := Doors, monsters := Specs}, Lifetime, Players}) ->
    %% A copy shares the template's memory until a door moves. The map's id is our pid, and it is unloaded when we exit.
    Grid = lib_path_grid:copy(Template),
    ok = lib_path:load_map(self(), {grid, Grid}, #{owner => self()}),
    %% Scenes that start together should not all tick together.
    schedule_tick(erlang:monotonic_time(millisecond) + rand:uniform(?TICK_MS)),
    Scene = #scene{
              name = Name,
              lifetime = Lifetime,
              grid = Grid,
              entrance = Entrance,
              doors = Doors,
              monsters = lists:map(fun game_monster:new/1, Specs)
             },
    {ok, lists:foldl(fun add_player/2, Scene, Players)}.


handle_call(enter, {Pid, _}, Scene) ->
    {reply, ok, add_player(Pid, Scene)};
handle_call(leave, {Pid, _} = From, Scene) ->
    gen_server:reply(From, ok),
    remove_player(Pid, Scene);
handle_call({walk_to, Goal}, {Pid, _}, #scene{grid = Grid, players = Players} = Scene) ->
    case Players of
        #{Pid := Player} ->
            {reply, ok, Scene#scene{players = Players#{Pid := game_player:walk_to(Goal, Grid, Player)}}};
        #{} -> {reply, {error, not_here}, Scene}
    end;
handle_call({set_door, Door, State}, _From, #scene{doors = Doors} = Scene) ->
    case Doors of
        #{Door := Cell} when State =:= open -> open_door(Cell, Scene);
        #{Door := Cell} when State =:= closed -> close_door(Cell, Scene);
        #{} -> {reply, {error, no_such_door}, Scene}
    end;
handle_call(look, _From, #scene{name = Name, grid = Grid, doors = Doors} = Scene) ->
    Monsters = lists:map(fun game_monster:look/1, Scene#scene.monsters),
    {reply, #{name => Name, grid => Grid, doors => Doors, monsters => Monsters, players => places(Scene)}, Scene}.


handle_cast({add_monsters, Monsters}, Scene) -> {noreply, Scene#scene{monsters = Monsters ++ Scene#scene.monsters}}.


handle_info({tick, Due}, Scene) ->
    game_metrics:record(tick_lateness, (erlang:monotonic_time(microsecond) - Due * 1000) div 100),
    schedule_tick(Due + ?TICK_MS),
    {noreply, tick(Scene)};
handle_info({lib_path, Request, Reply}, Scene) ->
    {noreply, answered(Request, Reply, Scene)};
handle_info({'DOWN', Request, process, {game_paths, _Node}, _Reason}, Scene) ->
    {noreply, answered(Request, {error, pool_down}, Scene)};
handle_info({'DOWN', _Monitor, process, Pid, _Reason}, Scene) ->
    remove_player(Pid, Scene).


%% By the clock and not by an interval, so that lateness does not add up.
schedule_tick(Due) -> erlang:send_after(Due, self(), {tick, Due}, [{abs, true}]).


tick(Scene) ->
    Moved = each_player(fun game_player:tick/1, Scene),
    World = #{map_id => self(), grid => Scene#scene.grid, players => places(Moved)},
    Moved#scene{monsters = [ game_monster:tick(Monster, World) || Monster <- Scene#scene.monsters ]}.


answered(Request, Reply, #scene{grid = Grid} = Scene) ->
    each_player(fun(Player) -> game_player:answered(Request, Reply, Grid, Player) end, Scene).


open_door(Cell, #scene{grid = Grid} = Scene) ->
    ok = lib_path_grid:set(Grid, [{Cell, floor}]),
    {reply, ok, Scene}.


%% Only those whose path runs through the door search again.
close_door(Cell, #scene{grid = Grid, monsters = Monsters} = Scene) ->
    Seen = lists:map(fun game_monster:look/1, Monsters),
    case lists:keymember(Cell, 1, Seen) orelse lists:keymember(Cell, 2, places(Scene)) of
        true ->
            {reply, {error, occupied}, Scene};
        false ->
            ok = lib_path_grid:set(Grid, [{Cell, wall}]),
            Warned = Scene#scene{monsters = [ game_monster:blocked(Cell, Monster) || Monster <- Monsters ]},
            {reply, ok, each_player(fun(Player) -> game_player:blocked(Cell, Grid, Player) end, Warned)}
    end.


add_player(Pid, #scene{players = Players} = Scene) when is_map_key(Pid, Players) ->
    Scene;
add_player(Pid, #scene{players = Players, entrance = Entrance} = Scene) ->
    Scene#scene{players = Players#{Pid => game_player:new(Pid, Entrance)}}.


remove_player(Pid, #scene{players = Players, lifetime = Lifetime} = Scene) ->
    case maps:take(Pid, Players) of
        {_Last, None} when map_size(None) =:= 0, Lifetime =:= until_empty ->
            {stop, normal, Scene};
        {Player, Others} ->
            ok = game_player:remove(Player),
            {noreply, Scene#scene{players = Others}};
        error ->
            {noreply, Scene}
    end.


each_player(Fun, #scene{players = Players} = Scene) ->
    Scene#scene{players = maps:map(fun(_Pid, Player) -> Fun(Player) end, Players)}.


places(#scene{players = Players}) -> [ {Pid, game_player:at(Player)} || {Pid, Player} <- maps:to_list(Players) ].
