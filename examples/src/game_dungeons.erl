%% Dungeon instances. The level is read once, and each party gets a scene of its own.
-module(game_dungeons).

-behaviour(supervisor).

-export([start_link/0, open/0]).
-export([init/1]).


start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, []).


%% Starts an instance with the caller in it. Others may enter, and it ends when the last of them leaves.
-spec open() -> pid().
open() ->
    {ok, Scene} = supervisor:start_child(?MODULE, [self()]),
    Scene.


init([]) ->
    Instance = #{id => crypt, start => {game_scene, start_instance, [game_level:read(crypt)]}, restart => temporary},
    {ok, {#{strategy => simple_one_for_one}, [Instance]}}.
