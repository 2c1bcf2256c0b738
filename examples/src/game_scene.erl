%% One process for each scene. Its monsters and players are the members of one crowd, and its doors and barricades are
%% blocks on its grid. The process that calls enter/1 is a player, and receives `{game, Scene, event()}'.
-module(game_scene).

-behaviour(gen_server).

-export([start_link/2, start_instance/2]).
-export([enter/1, leave/1, walk_to/2, set_door/3, barricade/2, add_monsters/2, look/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-export_type([event/0]).

%% In cells: how far a player sees, and how far off a monster notices one.
-define(SIGHT, 12).

%% In ticks.
-define(BETWEEN_BLOWS,   4).
-define(BARRICADE_LASTS, 30).

-record(scene, {
          lifetime :: permanent | until_empty,
          level :: game_level:level(),
          grid :: lib_path_grid:grid(),
          crowd :: lib_path_crowd:crowd(),
          tick = 0 :: non_neg_integer(),
          monsters = #{} :: #{lib_path_crowd:id() => game_monster:monster()},
          players = #{} :: #{lib_path_crowd:id() => pid()},
          ids = #{} :: #{pid() => {lib_path_crowd:id(), Monitor :: reference()}}
         }).

-type event() :: {saw, lib_path_crowd:view()} |
                 {stepped, To :: lib_path:cell(), Ticks :: number()} |
                 {stopped, arrived | lib_path_crowd:obstacle()} |
                 {hit, game_monster:kind()}.


start_link(Name, Level) -> gen_server:start_link({local, Name}, ?MODULE, {Level, permanent, []}, []).


%% A scene that starts with a player in it, and ends when it has none.
start_instance(Level, Player) -> gen_server:start_link(?MODULE, {Level, until_empty, [Player]}, []).


%% Gives the player's id, by which the others see it.
enter(Scene) -> gen_server:call(Scene, enter).


leave(Scene) -> gen_server:call(Scene, leave).


walk_to(Scene, {X, Z}) when is_integer(X), is_integer(Z) -> gen_server:call(Scene, {walk_to, {X, Z}}).


set_door(Scene, Door, State) when State =:= open; State =:= shut -> gen_server:call(Scene, {set_door, Door, State}).


%% It stands until monsters that have no other way break it down.
barricade(Scene, Area) -> gen_server:call(Scene, {barricade, Area}).


add_monsters(Scene, Specs) -> gen_server:cast(Scene, {add_monsters, Specs}).


%% The grid, and everyone on it.
look(Scene) -> gen_server:call(Scene, look).


init({#{grid := Template, doors := Doors, monsters := Specs} = Level, Lifetime, Players}) ->
    Grid = lib_path_grid:copy(Template),
    [ ok = lib_path_grid:block(Grid, {door, Door}, Area) || {Door, Area} <- maps:to_list(Doors) ],
    Scene = #scene{lifetime = Lifetime, level = Level, grid = Grid, crowd = lib_path_crowd:new(Grid)},
    self() ! {tick, erlang:monotonic_time(millisecond)},
    {ok, lists:foldl(fun add_monster/2, lists:foldl(fun add_player/2, Scene, Players), Specs)}.


handle_call(enter, {Pid, _}, Scene) ->
    #scene{ids = #{Pid := {Id, _}}} = Entered = add_player(Pid, Scene),
    {reply, Id, Entered};
handle_call(leave, {Pid, _} = From, Scene) ->
    gen_server:reply(From, ok),
    remove_player(Pid, Scene);
handle_call({walk_to, Cell}, {Pid, _}, #scene{crowd = Crowd, ids = Ids} = Scene) ->
    case Ids of
        #{Pid := {Id, _}} -> {reply, lib_path_crowd:order(Crowd, Id, Cell), Scene};
        #{} -> {reply, {error, not_here}, Scene}
    end;
handle_call({set_door, Door, State}, _From, #scene{grid = Grid, level = #{doors := Doors}} = Scene) ->
    case Doors of
        #{Door := _} when State =:= open -> {reply, lib_path_grid:unblock(Grid, {door, Door}), Scene};
        #{Door := Area} -> {reply, lib_path_grid:block(Grid, {door, Door}, Area), Scene};
        #{} -> {reply, {error, no_such_door}, Scene}
    end;
handle_call({barricade, Area}, _From, #scene{grid = Grid} = Scene) ->
    {reply, lib_path_grid:block(Grid, {barricade, make_ref()}, Area), Scene};
handle_call(look, _From, #scene{grid = Grid, monsters = Monsters, players = Players} = Scene) ->
    Placed = [ {cell(Id, Scene), player} || Id <- maps:keys(Players) ] ++
        [ {cell(Id, Scene), game_monster:look(Monster)} || {Id, Monster} <- maps:to_list(Monsters) ],
    {reply, #{tick => Scene#scene.tick, grid => Grid, placed => maps:from_list(Placed)}, Scene}.


handle_cast({add_monsters, Specs}, Scene) -> {noreply, lists:foldl(fun add_monster/2, Scene, Specs)}.


handle_info({tick, Due}, #scene{tick = Tick} = Scene) ->
    %% By the clock and not by an interval, so that lateness does not add up.
    Next = Due + tick_ms(),
    erlang:send_after(Next, self(), {tick, Next}, [{abs, true}]),
    {noreply, fight(move(Scene#scene{tick = Tick + 1}))};
handle_info({broken, Barricade}, Scene) ->
    ok = lib_path_grid:unblock(Scene#scene.grid, Barricade),
    {noreply, Scene};
handle_info({'DOWN', _Monitor, process, Pid, _Reason}, Scene) ->
    remove_player(Pid, Scene).


move(#scene{crowd = Crowd, players = Players} = Scene) ->
    #{steps := Steps, arrived := Arrived, stuck := Stuck, views := Views} = lib_path_crowd:tick(Crowd),
    [ tell(Id, {stepped, To, Ticks}, Scene) || {Id, _From, To, Ticks} <- Steps, is_map_key(Id, Players) ],
    [ tell(Id, {saw, View}, Scene) || {Id, View} <- Views ],
    lists:foldl(fun stopped/2, Scene, [ {Id, arrived} || Id <- Arrived ] ++ Stuck).


%% A player who has stopped holds, and so is never pushed.
stopped({Id, Why}, #scene{crowd = Crowd, players = Players} = Scene) when is_map_key(Id, Players) ->
    ok = lib_path_crowd:order(Crowd, Id, hold),
    tell(Id, {stopped, Why}, Scene),
    Scene;
stopped({_Id, {block, {barricade, _} = Barricade}}, Scene) ->
    erlang:send_after(?BARRICADE_LASTS * tick_ms(), self(), {broken, Barricade}),
    Scene;
stopped({Id, Why}, #scene{monsters = Monsters} = Scene) ->
    Scene#scene{monsters = Monsters#{Id := game_monster:stopped(Why, map_get(Id, Monsters))}}.


%% One query for each player finds the monsters that have it in sight.
fight(#scene{tick = Tick} = Scene) when Tick rem ?BETWEEN_BLOWS =/= 0 ->
    Scene;
fight(#scene{crowd = Crowd, monsters = Monsters, players = Players} = Scene) ->
    Sightings = [ {Id, Player, math:sqrt((X - AtX) * (X - AtX) + (Z - AtZ) * (Z - AtZ))}
                  || Player <- maps:keys(Players),
                     {X, Z} = Cell <- [cell(Player, Scene)],
                     {Id, {AtX, AtZ}} <- lib_path_crowd:within(Crowd, {circle, Cell, ?SIGHT}, #{seen_from => Cell}),
                     is_map_key(Id, Monsters) ],
    lists:foldl(fun sighted/2, Scene, Sightings).


sighted({Id, Player, Distance}, #scene{monsters = Monsters} = Scene) ->
    {Blows, Monster} = game_monster:sees(Player, Distance, map_get(Id, Monsters)),
    [ tell(Player, {hit, Kind}, Scene) || Kind <- Blows ],
    Scene#scene{monsters = Monsters#{Id := Monster}}.


add_monster(#{posts := [Post | _]} = Spec, #scene{crowd = Crowd, monsters = Monsters} = Scene) ->
    Id = put_near(Post, #{}, Scene),
    Scene#scene{monsters = Monsters#{Id => game_monster:new(Crowd, Id, Spec)}}.


add_player(Pid, #scene{ids = Ids} = Scene) when is_map_key(Pid, Ids) ->
    Scene;
add_player(Pid, #scene{level = #{entrance := Entrance}, players = Players, ids = Ids} = Scene) ->
    Id = put_near(Entrance, #{sees => ?SIGHT}, Scene),
    Scene#scene{players = Players#{Id => Pid}, ids = Ids#{Pid => {Id, monitor(process, Pid)}}}.


put_near(Cell, Member, #scene{grid = Grid, crowd = Crowd}) ->
    Id = erlang:unique_integer([positive]),
    {ok, Free} = lib_path_geometry:nearest_walkable(Grid, Cell, 100, #{avoid => [Crowd]}),
    ok = lib_path_crowd:put(Crowd, Id, Free, Member),
    Id.


remove_player(Pid, #scene{crowd = Crowd, players = Players, ids = Ids} = Scene) ->
    case maps:take(Pid, Ids) of
        {_Last, None} when map_size(None) =:= 0, Scene#scene.lifetime =:= until_empty ->
            {stop, normal, Scene};
        {{Id, Monitor}, Others} ->
            demonitor(Monitor, [flush]),
            ok = lib_path_crowd:remove(Crowd, Id),
            {noreply, Scene#scene{players = maps:remove(Id, Players), ids = Others}};
        error ->
            {noreply, Scene}
    end.


cell(Id, #scene{crowd = Crowd}) ->
    {ok, Cell} = lib_path_crowd:where(Crowd, Id),
    Cell.


tell(Id, Event, #scene{players = Players}) -> map_get(Id, Players) ! {game, self(), Event}.


tick_ms() -> application:get_env(game, tick_ms, 100).
