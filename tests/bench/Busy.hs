-- Busy REQUESTS: a server in miniature, to fill an eventlog with scheduling, collections, spans
-- and messages. Four clients each send that many requests to a worker of their own.
import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import qualified Data.Map.Strict as Map
import Debug.Trace
import GHC.Conc (labelThread)
import System.Environment

within :: String -> IO a -> IO a
within name act = traceEventIO ("START " ++ name) *> act <* traceEventIO ("STOP " ++ name)

worker :: MVar Int -> MVar Int -> Map.Map Int Int -> IO ()
worker requests replies table = do
  key <- takeMVar requests
  next <- within "update" (evaluate (Map.insertWith (+) (key `mod` 5000) key table))
  putMVar replies (Map.size next)
  worker requests replies next

client :: Int -> Int -> IO ()
client count number = do
  requests <- newEmptyMVar
  replies <- newEmptyMVar
  thread <- forkIO (worker requests replies Map.empty)
  labelThread thread ("worker-" ++ show number)
  forM_ [1 .. count] $ \key -> do
    size <- within "request" (putMVar requests key >> takeMVar replies)
    when (key `mod` 10 == 0) $ traceEventIO ("client " ++ show number ++ " at " ++ show (key, size))

main :: IO ()
main = do
  [count] <- map read <$> getArgs
  dones <- forM [1 .. 4] $ \number -> do
    done <- newEmptyMVar
    _ <- forkIO (client count number >> putMVar done ())
    return done
  mapM_ takeMVar dones
